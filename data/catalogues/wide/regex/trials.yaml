format_version: 1
tools:
  add_test_case: {arguments: {input_string: Due 2026-03-18, expected_matches: ["2026-03-18"], groups: [0]}}
  get_test_cases: {after: &case [[add_test_case, {input_string: Paid 2026-02-27, expected_matches: ["2026-02-27"], groups: [0]}]]}
  test_regex: {after: *case, arguments: {pattern: '\d{4}-\d{2}-\d{2}'}}
  clear_test_cases: {after: *case}
