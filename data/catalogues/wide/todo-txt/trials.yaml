format_version: 1
tools:
  list_todos: {arguments: {include_completed: true}}
  get_todo: {arguments: {todo_id: "3"}}
  search_todos: {arguments: {query: library}}
  filter_by_priority: {arguments: {priority: A}}
  filter_by_project: {arguments: {project: party}}
  filter_by_context: {arguments: {context: phone}}
  get_statistics: {}
  reload_todos: {}
  add_todo:
    arguments: {text: Hire folding chairs, priority: B, projects: [party], contexts: [phone]}
  update_todo: {arguments: {todo_id: "7", priority: A}}
  delete_todo: {arguments: {todo_id: "10"}}
  complete_todo: {arguments: {todo_id: "1"}}
