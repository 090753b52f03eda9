format_version: 1
tools:
  get_image_info: {arguments: {path: "${workspace}/photos/sunset.jpg"}}
  resize_image: {arguments: {path: "${workspace}/photos/valley.jpg", width: 480}}
  convert_image: {arguments: {path: "${workspace}/photos/snowfield.webp", format: png}}
  compress_image: {arguments: {path: "${workspace}/photos/sunset.jpg", quality: 50}}
  crop_image:
    arguments: {path: "${workspace}/shop/banner.png", left: 40, top: 60, right: 860, bottom: 220}
  create_thumbnail: {arguments: {path: "${workspace}/shop/logo.png", size: 64}}
  strip_metadata: {arguments: {path: "${workspace}/photos/sunset.jpg"}}
  rotate_image: {arguments: {path: "${workspace}/photos/snowfield.webp", degrees: 90}}
  flip_image: {arguments: {path: "${workspace}/photos/valley.jpg", direction: horizontal}}
  apply_filter: {arguments: {path: "${workspace}/photos/valley.jpg", filter_name: blur}}
  get_video_info: {skip: needs ffmpeg and a video}
  extract_frames: {skip: needs ffmpeg and a video}
  convert_video: {skip: needs ffmpeg and a video}
