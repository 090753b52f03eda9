format_version: 1
tools:
  health_check: {}
  get_server_info: {}
  load_csv: {arguments: {file_path: "${workspace}/stock.csv"}}
  load_csv_from_content: {arguments: {content: "plant,height_cm\nRowan,180\nHosta,35\n"}}
  load_csv_from_url: {skip: needs the network}
  list_sessions:
    after: &orders
      - &load [load_csv, {file_path: "${workspace}/orders.csv"}]
  get_history:
    after: &sorted
      - *load
      - [sort_data, {session_id: "${1.session_id}", columns: [customer]}]
    arguments: {session_id: "${1.session_id}"}
  get_session_info:
    after: *orders
    arguments: {session_id: "${1.session_id}"}
  get_statistics:
    after: *orders
    arguments: {session_id: "${1.session_id}", columns: [quantity, unit_price]}
  get_column_statistics:
    after: *orders
    arguments: {session_id: "${1.session_id}", column: quantity}
  get_correlation_matrix:
    after: *orders
    arguments: {session_id: "${1.session_id}", columns: [quantity, unit_price]}
  get_value_counts:
    after: *orders
    arguments: {session_id: "${1.session_id}", column: region}
  detect_outliers:
    after: *orders
    arguments: {session_id: "${1.session_id}", columns: [quantity]}
  profile_data: {skip: "it fails in this version, on a kind of operation that its history does not know"}
  validate_schema: {skip: "it fails in this version, on a kind of operation that its history does not know"}
  check_data_quality: {skip: "it fails in this version, on a kind of operation that its history does not know"}
  find_anomalies: {skip: "it fails in this version, on a kind of operation that its history does not know"}
  get_auto_save_status:
    after: *orders
    arguments: {session_id: "${1.session_id}"}
  group_by_aggregate: {skip: "it fails in this version, on a kind of operation that its history does not know"}
  export_csv:
    after: *orders
    arguments: {session_id: "${1.session_id}", file_path: "${workspace}/orders.json", format: json}
  export_history:
    after: *sorted
    arguments: {session_id: "${1.session_id}", file_path: "${workspace}/history.json"}
  sort_data:
    after: *orders
    arguments: {session_id: "${1.session_id}", columns: [{column: quantity, ascending: false}]}
  remove_duplicates:
    after: *orders
    arguments: {session_id: "${1.session_id}"}
  fill_missing_values:
    after: *orders
    arguments: {session_id: "${1.session_id}", strategy: fill, value: 0, columns: [discount_pct]}
  add_column:
    after: *orders
    arguments: {session_id: "${1.session_id}", name: total, formula: quantity * unit_price}
  update_column:
    after: *orders
    arguments: {session_id: "${1.session_id}", column: region, operation: upper}
  change_column_type:
    after: *orders
    arguments: {session_id: "${1.session_id}", column: date, dtype: datetime}
  rename_columns:
    after: *orders
    arguments: {session_id: "${1.session_id}", mapping: {status: payment}}
  remove_columns:
    after: *orders
    arguments: {session_id: "${1.session_id}", columns: [category]}
  filter_rows:
    after: *orders
    arguments: {session_id: "${1.session_id}", conditions: [{column: quantity, operator: ">", value: 10}]}
  select_columns:
    after: *orders
    arguments: {session_id: "${1.session_id}", columns: [order_id, customer, quantity]}
  undo: {skip: "reads enter its history too, so looking at the table changes which step is next"}
  redo: {skip: "reads enter its history too, so looking at the table changes which step is next"}
  restore_to_operation: {skip: "under a frozen clock all steps have the same id"}
  clear_history:
    after: *sorted
    arguments: {session_id: "${1.session_id}"}
  configure_auto_save:
    after: *orders
    arguments: {session_id: "${1.session_id}", strategy: backup, backup_dir: "${workspace}/backups"}
  disable_auto_save:
    after: *orders
    arguments: {session_id: "${1.session_id}"}
  trigger_manual_save:
    after: *sorted
    arguments: {session_id: "${1.session_id}"}
  close_session:
    after: *orders
    arguments: {session_id: "${1.session_id}"}
