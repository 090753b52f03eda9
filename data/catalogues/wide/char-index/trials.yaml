format_version: 1
tools:
  find_nth_char: {arguments: {text: INV-2026-0318-NORTH, char: "-", "n": 2}}
  find_all_char_indices: {arguments: {text: strawberry, char: r}}
  find_nth_substring: {arguments: {text: to be or not to be, substring: be, "n": 2}}
  find_all_substring_indices: {arguments: {text: GATATATC, substring: ATA}}
  split_at_indices: {arguments: {text: "20260318", indices: [4, 6]}}
  insert_at_index: {arguments: {text: "1030", index: 2, insertion: ":"}}
  delete_range: {arguments: {text: INV-2026-0318-NORTH, start: 0, end: 4}}
  replace_range: {arguments: {text: INV-2026-0318-NORTH, start: 14, end: 19, replacement: SOUTH}}
  extract_between_markers: {arguments: {text: "Order [A-77] has shipped", start_marker: "[", end_marker: "]"}}
  count_chars: {arguments: {text: Meet at gate 12!}}
  extract_substrings: {arguments: {text: INV-2026-0318-NORTH, ranges: [{start: 4, end: 8}, {start: -5}]}}
