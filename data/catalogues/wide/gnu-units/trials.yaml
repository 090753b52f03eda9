format_version: 1
tools:
  info: {}
  find_units: {arguments: {query: furlong, limit: 5}}
  convert: {arguments: {from_expr: 65 mph, to_expr: km/hr}}
  convert_to_si: {arguments: {expr: 3 kWh}}
  define_unit: {arguments: {name: fathom}}
  list_prefixes: {}
