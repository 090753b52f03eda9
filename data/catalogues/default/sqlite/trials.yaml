format_version: 1
tools:
  list_tables: {}
  describe_table: {arguments: {table_name: orders}}
  read_query: {arguments: {query: SELECT name FROM products}}
  write_query: {arguments: {query: "UPDATE products SET stock = 7 WHERE name = 'Night Decaf'"}}
  create_table: {arguments: {query: "CREATE TABLE tastings (id INTEGER, notes TEXT)"}}
  append_insight: {arguments: {insight: Bergen orders the most espresso.}}
