format_version: 1
tools:
  get_current_time: {arguments: {timezone: Europe/Oslo}}
  convert_time: {arguments: {source_timezone: Asia/Tokyo, time: "09:00", target_timezone: Europe/Oslo}}
