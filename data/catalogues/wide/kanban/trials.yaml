format_version: 1
tools:
  list_items: {arguments: {item_type: issue, status: in_progress}}
  get_item: {arguments: {item_id: 7}}
  get_latest_update: {}
  get_updates: {arguments: {limit: 2}}
  project_summary: {}
  get_active_items: {}
  get_todos: {}
  get_item_relationships: {arguments: {item_id: 8}}
  get_blocking_items: {arguments: {item_id: 11}}
  get_epic_progress: {arguments: {item_id: 1}}
  list_children: {arguments: {item_id: 1}}
  list_tags: {}
  get_item_tags: {arguments: {item_id: 8}}
  get_status_history: {arguments: {item_id: 8}}
  get_item_metrics: {arguments: {item_id: 2}}
  export_project: {arguments: {format: markdown, item_type: issue}}
  search: {arguments: {query: elevation}}
  get_item_files: {arguments: {item_id: 7}}
  get_item_decisions: {arguments: {item_id: 2}}
  new_item:
    arguments: {item_type: issue, title: The compass points south after a restart, priority: 2}
  advance_status: {arguments: {item_id: 9}}
  revert_status: {arguments: {item_id: 8}}
  set_status: {arguments: {item_id: 12, status: in_progress}}
  close_item: {arguments: {item_id: 7}}
  edit_item: {arguments: {item_id: 14, priority: 2}}
  add_update: {arguments: {content: Storage sizes now show on Android, item_ids: "3"}}
  add_relationship: {arguments: {source_id: 12, target_id: 11, relationship_type: blocks}}
  remove_relationship: {arguments: {source_id: 7, target_id: 13, relationship_type: relates_to}}
  set_parent: {arguments: {item_id: 14, parent_id: 1}}
  add_tag: {arguments: {item_id: 9, tag_name: android}}
  remove_tag: {arguments: {item_id: 8, tag_id: 2}}
  update_tag: {arguments: {tag_id: 4, name: shipping}}
  delete_tag: {arguments: {tag_id: 5}}
  link_file: {arguments: {item_id: 6, file_path: src/export/gpx.kt}}
  unlink_file: {arguments: {item_id: 9, file_path: src/auth/login.kt}}
  add_decision:
    arguments: {item_id: 6, choice: GPX 1.1, rejected_alternatives: KML, rationale: Most watches read it}
  delete_decision: {arguments: {decision_id: 2}}
  delete_item: {arguments: {item_id: 10}}
  get_current_project:
    after: [[set_current_project, {project_dir: /projects/trailhead}]]
    arguments: {}
  set_current_project: {skip: the entry's KANBAN_PROJECT_DIR overrides the choice}
  get_item_timeline: {skip: its query fails on SQLite}
  get_project_timeline: {skip: its query fails on SQLite}
  semantic_search: {skip: needs a model from the network}
  find_similar: {skip: needs a model from the network}
  rebuild_embeddings: {skip: needs a model from the network}
