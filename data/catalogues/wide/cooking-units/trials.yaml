format_version: 1
tools:
  convert_temperature: {arguments: {value: 350, from_unit: F, to_unit: C}}
  convert_volume: {arguments: {value: 1.5, from_unit: cup, to_unit: ml}}
  convert_weight: {arguments: {value: 12, from_unit: oz, to_unit: g}}
