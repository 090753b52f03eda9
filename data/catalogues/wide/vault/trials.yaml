format_version: 1
tools:
  read_note: {arguments: {path: Projects/Allotment.md}}
  list_directory: {arguments: {path: Projects}}
  search_notes: {arguments: {query: rhubarb}}
  read_multiple_notes: {arguments: {paths: [Recipes/Lentil soup.md, Recipes/Rye bread.md]}}
  get_notes_info: {arguments: {paths: [Projects/Lisbon trip.md]}}
  get_frontmatter: {arguments: {path: Projects/Kitchen renovation.md}}
  get_vault_stats: {arguments: {recentCount: 3}}
  list_all_tags: {}
  wiki_link: {arguments: {document: "[[Odile Marchetti]]"}}
  get_note_outline: {arguments: {path: Projects/Kitchen renovation.md}}
  read_note_lines: {arguments: {path: Recipes/Rye bread.md, startLine: 8, endLine: 13}}
  write_note: {arguments: {path: Daily/2026-03-18.md, content: Sowed the broad beans.}}
  patch_note:
    arguments: {path: Projects/Lisbon trip.md, oldString: not yet paid, newString: paid}
  update_frontmatter:
    arguments: {path: Reading/Small Habits of Bees.md, frontmatter: {status: finished}}
  manage_tags: {arguments: {path: Recipes/Rye bread.md, operation: add, tags: [sourdough]}}
  move_note: {arguments: {oldPath: Inbox/Gift ideas.md, newPath: Projects/Gift ideas.md}}
  move_file:
    arguments: {oldPath: Inbox/boiler-readings.csv, newPath: Projects/boiler-readings.csv, confirmOldPath: Inbox/boiler-readings.csv, confirmNewPath: Projects/boiler-readings.csv}
  delete_note:
    arguments: {path: Inbox/Old packing list.md, confirmPath: Inbox/Old packing list.md}
