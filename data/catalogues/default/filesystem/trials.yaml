format_version: 1
tools:
  list_allowed_directories: {}
  list_directory: {arguments: &notes {path: "${workspace}/notes"}}
  list_directory_with_sizes: {arguments: *notes}
  directory_tree: {arguments: *notes}
  search_files: {arguments: {<<: *notes, pattern: "*.md"}}
  read_file: {arguments: &trip {path: "${workspace}/notes/trip.md"}}
  read_text_file: {arguments: *trip}
  read_media_file: {arguments: *trip}
  get_file_info: {arguments: *trip}
  read_multiple_files: {arguments: {paths: ["${workspace}/recipes/dal.md"]}}
  create_directory: {arguments: {path: "${workspace}/drafts"}}
  write_file: {arguments: {path: "${workspace}/drafts/list.txt", content: lentils}}
  edit_file:
    arguments: {path: "${workspace}/drafts/list.txt", edits: [{oldText: lentils, newText: rice}]}
  move_file: {arguments: {source: "${workspace}/inbox/scan.txt", destination: "${workspace}/scan.txt"}}
