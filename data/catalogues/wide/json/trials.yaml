format_version: 1
tools:
  load_json: {arguments: {file_path: "${workspace}/orders.json", alias: orders}}
  list_loaded:
    after: [[load_json, {file_path: "${workspace}/orders.json", alias: sales}]]
  get_keys:
    after: [[load_json, {file_path: "${workspace}/catalogue.json", alias: catalogue1}]]
    arguments: {alias: catalogue1, path: shop}
  get_value:
    after: [[load_json, {file_path: "${workspace}/catalogue.json", alias: catalogue2}]]
    arguments: {alias: catalogue2, path: "books[2].title"}
  get_type:
    after: [[load_json, {file_path: "${workspace}/catalogue.json", alias: catalogue3}]]
    arguments: {alias: catalogue3, path: books}
  get_structure:
    after: [[load_json, {file_path: "${workspace}/catalogue.json", alias: catalogue4}]]
    arguments: {alias: catalogue4, max_depth: 2}
  distinct_paths:
    after: [[load_json, {file_path: "${workspace}/catalogue.json", alias: catalogue5}]]
    arguments: {alias: catalogue5}
  jsonpath_query:
    after: [[load_json, {file_path: "${workspace}/catalogue.json", alias: catalogue6}]]
    arguments: {alias: catalogue6, expression: "$.books[*].title"}
  filter_objects:
    after: [[load_json, {file_path: "${workspace}/catalogue.json", alias: catalogue7}]]
    arguments: {alias: catalogue7, path: books, field: genre, operator: eq, value: crime}
  multi_filter:
    after: [[load_json, {file_path: "${workspace}/orders.json", alias: orders8}]]
    arguments: {alias: orders8, path: orders, conditions: [{field: channel, operator: eq, value: web}, {field: total, operator: gt, value: 30}]}
  search_text:
    after: [[load_json, {file_path: "${workspace}/catalogue.json", alias: catalogue9}]]
    arguments: {alias: catalogue9, pattern: winter}
  count:
    after: [[load_json, {file_path: "${workspace}/orders.json", alias: orders10}]]
    arguments: {alias: orders10, path: orders}
  sum_values:
    after: [[load_json, {file_path: "${workspace}/orders.json", alias: orders11}]]
    arguments: {alias: orders11, expression: "$.orders[*].total"}
  min_max:
    after: [[load_json, {file_path: "${workspace}/catalogue.json", alias: catalogue12}]]
    arguments: {alias: catalogue12, expression: "$.books[*].price"}
  describe:
    after: [[load_json, {file_path: "${workspace}/orders.json", alias: orders13}]]
    arguments: {alias: orders13, expression: "$.orders[*].total"}
  unique_values:
    after: [[load_json, {file_path: "${workspace}/catalogue.json", alias: catalogue14}]]
    arguments: {alias: catalogue14, expression: "$.books[*].genre"}
  value_counts:
    after: [[load_json, {file_path: "${workspace}/orders.json", alias: orders15}]]
    arguments: {alias: orders15, expression: "$.orders[*].channel"}
  flatten:
    after: [[load_json, {file_path: "${workspace}/catalogue.json", alias: catalogue16}]]
    arguments: {alias: catalogue16, path: "books[0]"}
  pick_fields:
    after: [[load_json, {file_path: "${workspace}/catalogue.json", alias: catalogue17}]]
    arguments: {alias: catalogue17, path: books, fields: [title, stock]}
  group_by:
    after: [[load_json, {file_path: "${workspace}/orders.json", alias: orders18}]]
    arguments: {alias: orders18, path: orders, field: status}
  sort_by:
    after: [[load_json, {file_path: "${workspace}/catalogue.json", alias: catalogue19}]]
    arguments: {alias: catalogue19, path: books, field: price, descending: true}
  sample:
    after: [[load_json, {file_path: "${workspace}/orders.json", alias: orders20}]]
    arguments: {alias: orders20, path: orders, n: 2, seed: 7}
  export_csv:
    after: [[load_json, {file_path: "${workspace}/orders.json", alias: orders21}]]
    arguments: {alias: orders21, path: orders, output_path: "${workspace}/orders.csv"}
  export_json:
    after: [[load_json, {file_path: "${workspace}/catalogue.json", alias: catalogue22}]]
    arguments: {alias: catalogue22, path: shop, output_path: "${workspace}/shop.json"}
  unload_json:
    after: [[load_json, {file_path: "${workspace}/orders.json", alias: orders23}]]
    arguments: {alias: orders23}
  compare:
    after:
      - [load_json, {file_path: "${workspace}/settings.staging.json", alias: staging}]
      - [load_json, {file_path: "${workspace}/settings.production.json", alias: production}]
    arguments: {alias_a: staging, alias_b: production}
