format_version: 1
tools:
  buffer: {arguments: {geometry: "POINT (420 420)", distance: 50}}
  intersection: {arguments: {geometry1: &plot "POLYGON ((0 0, 40 0, 40 30, 0 30, 0 0))", geometry2: &flood "POLYGON ((25 10, 60 10, 60 50, 25 50, 25 10))"}}
  union: {arguments: {geometry1: *plot, geometry2: *flood}}
  difference: {arguments: {geometry1: *plot, geometry2: *flood}}
  symmetric_difference: {arguments: {geometry1: *plot, geometry2: *flood}}
  convex_hull: {arguments: {geometry: &trees "MULTIPOINT ((0 0), (12 3), (7 9), (15 14), (2 11))"}}
  envelope: {arguments: {geometry: &track "LINESTRING (0 0, 30 40, 31 40.2, 90 40)"}}
  minimum_rotated_rectangle: {arguments: {geometry: *trees}}
  rotate_geometry: {arguments: {geometry: *plot, angle: 90}}
  scale_geometry: {arguments: {geometry: *plot, xfact: 2, yfact: 1.5}}
  translate_geometry: {arguments: {geometry: *plot, xoff: 100, yoff: -20}}
  triangulate_geometry: {arguments: {geometry: *trees}}
  voronoi: {arguments: {geometry: *trees}}
  unary_union_geometries: {arguments: {geometries: [*plot, *flood, "POLYGON ((55 40, 80 40, 80 60, 55 60, 55 40))"]}}
  get_centroid: {arguments: {geometry: *plot}}
  get_length: {arguments: {geometry: *track}}
  get_area: {arguments: {geometry: *plot}}
  get_bounds: {arguments: {geometry: *trees}}
  get_coordinates: {arguments: {geometry: *track}}
  get_geometry_type: {arguments: {geometry: *trees}}
  is_valid: {arguments: {geometry: *plot}}
  make_valid: {skip: "broken: it uses an attribute that its library lacks"}
  simplify: {arguments: {geometry: *track, tolerance: 1}}
  transform_coordinates: {arguments: {coordinates: [11.06, 52.42], source_crs: "EPSG:4326", target_crs: "EPSG:32632"}}
  project_geometry: {arguments: {geometry: "LINESTRING (11.06 52.42, 11.07 52.415)", source_crs: "EPSG:4326", target_crs: "EPSG:32632"}}
  get_crs_info: {arguments: {crs: "EPSG:27700"}}
  get_available_crs: {skip: "broken: it uses an attribute that its library lacks"}
  get_geod_info: {skip: "broken: it uses an attribute that its library lacks"}
  calculate_geodetic_distance: {arguments: {point1: [10.75, 59.91], point2: [-9.14, 38.72]}}
  calculate_geodetic_point: {arguments: {start_point: [10.75, 59.91], azimuth: 180, distance: 25000}}
  calculate_geodetic_area: {arguments: {geometry: "POLYGON ((11.06 52.41, 11.07 52.41, 11.07 52.42, 11.06 52.42, 11.06 52.41))"}}
  get_utm_zone: {skip: "broken: it uses an attribute that its library lacks"}
  get_utm_crs: {skip: "broken: it uses an attribute that its library lacks"}
  get_geocentric_crs: {skip: "broken: it uses an attribute that its library lacks"}
  read_file_gpd: {skip: "broken: its result holds geometries that cannot be serialised"}
  metadata_raster: {arguments: {path_or_url: &height "${workspace}/rasters/elevation.tif"}}
  get_raster_crs: {arguments: {path_or_url: *height}}
  raster_band_statistics: {arguments: {source: &survey "${workspace}/rasters/survey-2026-03-14.tif"}}
  raster_histogram: {arguments: {source: *height, bins: 8}}
  append_gpd: {arguments: {shapefile1_path: "${workspace}/vectors/owned-fields.shp", shapefile2_path: &leased "${workspace}/vectors/leased-fields.shp", output_path: "${workspace}/vectors/all-fields.shp"}}
  merge_gpd: {skip: "broken: it uses names that it never defines"}
  clip_raster_with_shapefile: {arguments: {raster_path_or_url: *height, shapefile_path: *leased, destination: "${workspace}/rasters/leased-elevation.tif"}}
  resample_raster: {arguments: {source: *height, scale_factor: 0.5, resampling: bilinear, destination: "${workspace}/rasters/elevation-50m.tif"}}
  reproject_raster: {arguments: {source: *height, target_crs: "EPSG:4326", destination: "${workspace}/rasters/elevation-wgs84.tif"}}
  extract_band: {arguments: {source: *survey, band_index: 4, destination: "${workspace}/rasters/near-infrared.tif"}}
  tile_raster: {arguments: {source: *height, tile_size: 20, destination_dir: "${workspace}/tiles"}}
  compute_ndvi: {arguments: {source: *survey, red_band_index: 3, nir_band_index: 4, destination: "${workspace}/rasters/ndvi.tif"}}
  raster_algebra: {arguments: {raster1: *height, raster2: "${workspace}/rasters/water-table.tif", band_index: 1, operation: subtract, destination: "${workspace}/rasters/depth-to-water.tif"}}
  concat_bands: {arguments: {folder_path: "${workspace}/bands", destination: "${workspace}/rasters/colour.tif"}}
  weighted_band_sum: {arguments: {source: *survey, weights: [0.1, 0.6, 0.3, 0], destination: "${workspace}/rasters/brightness.tif"}}
