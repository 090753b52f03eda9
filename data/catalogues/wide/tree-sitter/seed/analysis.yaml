cache:
  enabled: true
  max_size_mb: 50
language:
  default_max_depth: 4
