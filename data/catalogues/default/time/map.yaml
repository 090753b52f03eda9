format_version: 1
extend: true
vocabulary: time local city zone timezone
tools:
  get_current_time:
    boundary: It reads the clock in one timezone. It sets nothing and knows nothing of the sun.
    look_alikes: [convert_time]
    trigger:
      - intent: reach someone abroad
        goal: know what time it is now in a city
        combines: true
        cues: [time, now|current|currently|moment|is it|it is]
        vocabulary: over
        facts: [city]
        rows:
          - [Tokyo, Asia/Tokyo]
          - [Nairobi, Africa/Nairobi]
          - [Lima, America/Lima]
          - [Sydney, Australia/Sydney]
          - [Chicago, America/Chicago]
          - [Seoul, Asia/Seoul]
          - [Madrid, Europe/Madrid]
        arguments: {timezone: $2}
    no_tool:
      - goal: know why daylight saving time was invented
        cues: [why|reason|purpose, daylight saving]
        vocabulary: introduced created behind explain invention
      - goal: know what the letters UTC stand for
        cues: [stand for|mean, UTC]
        vocabulary: abbreviation acronym explain
    beyond_capability:
      - goal: set an alarm
        cues: [set, alarm]
        vocabulary: clock
        facts: [for]
        rows: [["06:45"], ["07:15"], ["14:30"]]
      - goal: know at what time the sun sets today in a city
        cues: [sunset|sun set, today]
        vocabulary: when will
        facts: [city]
        rows: [[Oslo], [Cairo], [Denver]]
  convert_time:
    boundary: It converts a time of today between two timezones. It takes no date and books nothing.
    look_alikes: [get_current_time]
    trigger:
      - intent: plan a call across timezones
        goal: convert a time from one city to another
        timed: true
        cues: [convert|translate]
        facts: [time, from, to]
        rows:
          - ["14:30", Lisbon, Tokyo, Europe/Lisbon, Asia/Tokyo]
          - ["16:00", London, Chicago, Europe/London, America/Chicago]
          - ["18:15", Berlin, Singapore, Europe/Berlin, Asia/Singapore]
          - ["13:45", Toronto, Paris, America/Toronto, Europe/Paris]
          - ["20:00", Dubai, Sydney, Asia/Dubai, Australia/Sydney]
        arguments: {source_timezone: $4, time: $1, target_timezone: $5}
    beyond_capability:
      - goal: add a meeting to my calendar
        cues: [add|schedule|put|book, calendar]
        facts: [at]
        rows: [["15:00"], ["16:30"]]
    missing_info:
      - goal: convert the start of my meeting to the time in a city
        missing: time
        cues: [convert|translate, meeting]
        facts: [to]
        rows: [[Tokyo], [Berlin], [Toronto]]
