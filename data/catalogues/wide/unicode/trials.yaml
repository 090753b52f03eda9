format_version: 1
tools:
  char_info: {arguments: {codepoint_or_char: U+2713}}
  char_encode: {arguments: {codepoint_or_char: €}}
  unicode_search: {arguments: {query: snowflake, limit: 5}}
  html_entity_lookup: {arguments: {entity: "&hearts;"}}
