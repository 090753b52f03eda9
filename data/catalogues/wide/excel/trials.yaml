format_version: 1
tools:
  list_workbooks: {}
  describe_workbook: {arguments: {path: "${workspace}/sales-2026.xlsx"}}
  describe_sheet: {arguments: {path: "${workspace}/sales-2026.xlsx", sheet: Targets}}
  read_range: {arguments: {path: "${workspace}/budget.xlsx", sheet: Costs, range: "A1:D8"}}
  find_cells: {arguments: {path: "${workspace}/sales-2026.xlsx", query: Lavender}}
  trace_formula: {arguments: {path: "${workspace}/budget.xlsx", sheet: Costs, range: D8, direction: precedents}}
  export_workbook: {arguments: {path: "${workspace}/budget.xlsx"}}
  read_vba: {skip: the seed has no workbook with macros}
  import_workbook: {skip: needs a whole workbook as base64}
  create_workbook: {arguments: {path: "${workspace}/stocktake.xlsx", sheets: [Greenhouse, Yard]}}
  set_workbook_settings: {arguments: {path: "${workspace}/budget.xlsx", settings: {doc_properties: {title: Budget 2026}}}}
  export_csv: {arguments: {path: "${workspace}/budget.xlsx", sheet: Costs, csv_path: "${workspace}/costs.csv"}}
  create_sheet: {arguments: {path: "${workspace}/sales-2026.xlsx", new_name: Returns}}
  import_csv: {arguments: {path: "${workspace}/sales-2026.xlsx", csv_path: "${workspace}/deliveries.csv", sheet: Scratch, at: A3}}
  copy_sheet: {arguments: {path: "${workspace}/budget.xlsx", sheet: Costs, new_name: Costs Q2}}
  write_range: {arguments: {path: "${workspace}/budget.xlsx", sheet: Costs, at: C7, rows: [[520]]}}
  copy_range: {arguments: {path: "${workspace}/budget.xlsx", sheet: Costs, range: "A1:B7", at: G1}}
  sort_range: {arguments: {path: "${workspace}/sales-2026.xlsx", sheet: Customers, range: "A1:C6", sort_by: [{column: Town}], has_header: true}}
  transform_range: {arguments: {path: "${workspace}/sales-2026.xlsx", sheet: Customers, range: "A1:C6", transform: {operation: remove_duplicates}}}
  replace_cells: {arguments: {path: "${workspace}/sales-2026.xlsx", query: Boxwood, replacement: Box hedge}}
  goal_seek: {arguments: {path: "${workspace}/budget.xlsx", sheet: Workshop, cell: B4, target: 400, changing_cell: B1}}
  format_range: {arguments: {path: "${workspace}/budget.xlsx", sheet: Costs, range: "A1:D1", style: {bold: true}}}
  merge_cells: {arguments: {path: "${workspace}/sales-2026.xlsx", sheet: Scratch, range: "A1:D1"}}
  set_sheet_layout: {arguments: {path: "${workspace}/sales-2026.xlsx", sheet: Orders, layout: {freeze_panes: A2}}}
  add_conditional_format: {arguments: {path: "${workspace}/budget.xlsx", sheet: Costs, range: "D2:D7", rule: {type: color_scale, colors: ["#F8696B", "#63BE7B"]}}}
  add_data_validation: {arguments: {path: "${workspace}/sales-2026.xlsx", sheet: Orders, range: "C2:C37", rule: {type: list, options: [North, South, East, West]}}}
  set_table: {arguments: {path: "${workspace}/sales-2026.xlsx", sheet: Customers, name: CustomerList, range: "A1:C5"}}
  delete_chart: {arguments: {path: "${workspace}/sales-2026.xlsx", sheet: Targets, name: Chart 1}}
  create_chart: {arguments: {path: "${workspace}/budget.xlsx", sheet: Costs, chart_type: column, source: "A1:C7", at: A12}}
  add_sparklines: {arguments: {path: "${workspace}/sales-2026.xlsx", sheet: Targets, range: "F2:F5", source: "B2:D5"}}
  delete_sparklines: {after: [[add_sparklines, {path: "${workspace}/budget.xlsx", sheet: Costs, range: "E2:E7", source: "B2:C7"}]], arguments: {path: "${workspace}/budget.xlsx", sheet: Costs, range: "E2:E7"}}
  create_pivot_table: {arguments: {path: "${workspace}/sales-2026.xlsx", sheet: Orders, at: J1, source: "Orders!A1:G37", row_fields: [Region], value_fields: [{field: Revenue}], name: ByRegion}}
  delete_pivot_table: {after: [[create_pivot_table, {path: "${workspace}/sales-2026.xlsx", sheet: Orders, at: N1, source: "Orders!A1:G37", row_fields: [Product], value_fields: [{field: Units}], name: ByProduct}]], arguments: {path: "${workspace}/sales-2026.xlsx", sheet: Orders, name: ByProduct}}
  add_slicer: {arguments: {path: "${workspace}/sales-2026.xlsx", sheet: Orders, target: {sheet: Orders, name: OrderList}, field: Region, at: J12}}
  delete_slicer: {after: [[add_slicer, {path: "${workspace}/sales-2026.xlsx", sheet: Orders, target: {sheet: Orders, name: OrderList}, field: Product, at: N12, name: Products}]], arguments: {path: "${workspace}/sales-2026.xlsx", sheet: Orders, name: Products}}
  set_defined_name: {arguments: {path: "${workspace}/budget.xlsx", name: TicketPrice, refers_to: "Workshop!$B$1"}}
  delete_defined_name: {arguments: {path: "${workspace}/sales-2026.xlsx", name: QuarterTargets}}
  set_note: {arguments: {path: "${workspace}/budget.xlsx", sheet: Costs, cell: C3, text: February was unusually cold.}}
  delete_note: {arguments: {path: "${workspace}/sales-2026.xlsx", sheet: Orders, cell: E5}}
  insert_image: {arguments: {path: "${workspace}/budget.xlsx", sheet: Workshop, image_path: "${workspace}/logo.png", at: D1}}
  delete_image: {arguments: {path: "${workspace}/sales-2026.xlsx", sheet: Targets, name: Picture 1}}
  insert_rows_or_columns: {arguments: {path: "${workspace}/budget.xlsx", sheet: Costs, axis: rows, start: 4}}
  delete_rows_or_columns: {arguments: {path: "${workspace}/sales-2026.xlsx", sheet: Customers, axis: rows, start: 3}}
  clear_range: {arguments: {path: "${workspace}/budget.xlsx", sheet: Costs, range: "C2:C3"}}
  rename_sheet: {arguments: {path: "${workspace}/budget.xlsx", sheet: Workshop, new_name: Pruning class}}
  delete_sheet: {arguments: {path: "${workspace}/sales-2026.xlsx", sheet: Scratch}}
