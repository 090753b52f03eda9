format_version: 1
tools:
  profile_dataset: {arguments: {path: "${workspace}/air_march.csv"}}
  preview_data: {arguments: {path: "${workspace}/sensor_visits.jsonl", n: 3}}
  column_stats: {arguments: {path: "${workspace}/air_march.csv", column: pm25}}
  detect_quality_issues: {arguments: {path: "${workspace}/air_march.csv"}}
  suggest_dtypes: {arguments: {path: "${workspace}/air_february.csv"}}
  compare_datasets: {arguments: {path_a: "${workspace}/air_february.csv", path_b: "${workspace}/air_march.csv"}}
  correlation_matrix: {arguments: {path: "${workspace}/air_february.csv", method: spearman}}
