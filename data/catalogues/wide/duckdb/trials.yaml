format_version: 1
tools:
  list_databases: {}
  list_tables: {arguments: {database: bikes}}
  list_columns: {arguments: {table: trips}}
  execute_query:
    arguments: {sql: "SELECT name, count(*) AS trips FROM trips JOIN stations ON stations.id = from_station GROUP BY name ORDER BY trips DESC, name"}
