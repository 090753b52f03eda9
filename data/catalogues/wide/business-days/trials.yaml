format_version: 1
tools:
  is_business_day: {arguments: {date: "2026-04-03", country: DE}}
  get_current_date: {arguments: {timezone: Pacific/Auckland}}
  next_business_day: {arguments: {date: "2026-04-02", country: GB, subdiv: ENG}}
  previous_business_day: {arguments: {date: "2026-05-26", country: US}}
  last_business_day_of_month: {arguments: {year: 2026, month: 5, country: FR}}
  business_days_between:
    arguments: {start_date: "2026-03-30", end_date: "2026-04-13", country: "NO"}
  list_holidays: {arguments: {year: 2026, country: JP}}
  get_supported_countries: {}
  get_supported_subdivisions: {arguments: {country: CA}}
