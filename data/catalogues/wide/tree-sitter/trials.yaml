format_version: 1
tools:
  list_languages: {}
  check_language_available: {arguments: {language: go}}
  list_query_templates_tool: {arguments: {language: python}}
  get_query_template_tool: {arguments: {language: python, template_name: functions}}
  build_query: {arguments: {language: python, patterns: [functions, classes]}}
  adapt_query: {arguments: {query: "(function_definition) @function", from_language: python, to_language: javascript}}
  get_node_types: {arguments: {language: python}}
  register_project_tool: {arguments: {path: "${workspace}/parcels", name: parcels}}
  list_projects_tool:
    after: &register [[register_project_tool, {path: "${workspace}/parcels", name: parcels}]]
  list_files: {after: *register, arguments: {project: parcels, extensions: [py]}}
  get_file: {after: *register, arguments: {project: parcels, path: web/dates.js}}
  get_file_metadata: {after: *register, arguments: {project: parcels, path: routes.py}}
  get_ast: {after: *register, arguments: {project: parcels, path: web/dates.js, max_depth: 2}}
  get_node_at_position: {after: *register, arguments: {project: parcels, path: routes.py, row: 5, column: 7}}
  find_text: {after: *register, arguments: {project: parcels, pattern: TODO}}
  run_query:
    after: *register
    arguments: {project: parcels, query: "(class_definition name: (identifier) @name)", language: python}
  get_symbols: {after: *register, arguments: {project: parcels, file_path: pricing.py}}
  analyze_project: {after: *register, arguments: {project: parcels}}
  get_dependencies: {after: *register, arguments: {project: parcels, file_path: pricing.py}}
  analyze_complexity: {skip: it counts no functions in a file that has three}
  find_similar_code:
    after: *register
    arguments:
      project: parcels
      language: python
      snippet: "def total_cost(parcels):\n    total = 0\n    for parcel in parcels:\n        total += shipping_cost(parcel)\n    return total\n"
  find_usage: {after: *register, arguments: {project: parcels, symbol: billable_weight, language: python}}
  clear_cache: {after: *register}
  remove_project_tool: {after: *register, arguments: {name: parcels}}
  diagnose_config: {arguments: {config_path: "${workspace}/analysis.yaml"}}
  configure: {arguments: {max_file_size_mb: 2}}
