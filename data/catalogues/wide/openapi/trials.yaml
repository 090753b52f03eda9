format_version: 1
tools:
  spec_info: {arguments: {spec_path: "${workspace}/bookings.yaml"}}
  spec_list: {arguments: {spec_path: "${workspace}/fleet.yaml", section: paths}}
  spec_get: {arguments: {spec_path: "${workspace}/bookings.yaml", section: schemas, name: Booking}}
