format_version: 1
extend: true
vocabulary: file folder directory
tools:
  read_text_file:
    boundary: It reads one text file, whole or from either end.
    look_alikes: [get_file_info, read_multiple_files, read_file]
    trigger:
      - intent: recall what was written
        goal: see the contents of a file
        cues: [contents|read|say]
        facts: [file]
        rows: [[notes/kitchen.md], [notes/trip.md], [inbox/quote.txt], [recipes/focaccia.md]]
        arguments: {path: "${workspace}/$1"}
        also:
          - [read_multiple_files, {paths: ["${workspace}/$1"]}]
      - intent: check on a job
        goal: see the last lines of a file
        combines: true
        cues: [last|final, lines]
        facts: [how many, file]
        rows: [[3, logs/backup.log], [2, money/budget.csv], [4, logs/backup.log]]
        arguments: {path: "${workspace}/$2", tail: $1}
    no_tool:
      - goal: know what the Markdown format is
        cues: [Markdown]
        vocabulary: explain
    other_tool:
      - goal: see who may read or write a file, by its permissions
        neighbour: get_file_info
        cues: [permissions]
        vocabulary: and
        facts: [file]
        rows: [[money/budget.csv], [notes/trip.md]]
        arguments: {path: "${workspace}/$1"}
    beyond_capability:
      - goal: send a file to the printer
        cues: [printer]
        facts: [file]
        rows: [[recipes/focaccia.md], [inbox/quote.txt]]
  write_file:
    boundary: It writes a whole text file. It cannot delete one.
    look_alikes: [edit_file, create_directory]
    trigger:
      - intent: jot something down
        goal: create a file with a text in it
        cues: [create|make]
        vocabulary: new containing content saying
        facts: [file, text]
        rows: [[notes/parking.txt, Level 2 bay 14], [inbox/todo.txt, Call the plumber back]]
        arguments: {path: "${workspace}/$1", content: $2}
    other_tool:
      - goal: rename a file
        neighbour: move_file
        cues: [rename]
        facts: [file, to]
        rows: [[notes/trip.md, notes/lofoten.md], [inbox/scan.txt, inbox/receipt.txt]]
        arguments: {source: "${workspace}/$1", destination: "${workspace}/$2"}
  create_directory:
    boundary: It creates folders.
    trigger:
      - intent: get organised
        goal: make a new folder
        combines: true
        cues: [make|create, folder|directory]
        facts: [name]
        rows: [[archive], [taxes], [photos], [drafts]]
        arguments: {path: "${workspace}/$1"}
    missing_info:
      - goal: make a new folder
        missing: path
        cues: [make|create, a new folder|a folder]
  list_directory:
    boundary: It names what is directly in one folder.
    look_alikes: [read_text_file, search_files, list_directory_with_sizes, directory_tree]
    trigger:
      - intent: find a file
        goal: see which files are in a folder
        combines: true
        cues: [files|contents|what]
        facts: [folder]
        rows: [[inbox], [recipes], [notes], [money]]
        arguments: {path: "${workspace}/$1"}
        also:
          - [list_directory_with_sizes, {path: "${workspace}/$1"}]
          - [directory_tree, {path: "${workspace}/$1"}]
  list_directory_with_sizes:
    boundary: It gives the size of each entry of one folder. It compresses nothing.
    look_alikes: [list_directory, get_file_info]
    trigger:
      - intent: free up space
        goal: see the size of each file in a folder
        combines: true
        cues: [size, each|every|all|files]
        facts: [folder]
        rows: [[notes], [money], [inbox]]
        arguments: {path: "${workspace}/$1"}
    no_tool:
      - goal: know how many bytes are in a kilobyte
        cues: [bytes, kilobyte]
        vocabulary: one
    beyond_capability:
      - goal: compress a folder into a zip file
        cues: [compress|zip]
        vocabulary: archive
        facts: [folder]
        rows: [[recipes], [money]]
  move_file:
    boundary: It moves or renames. It cannot delete, or change permissions.
    trigger:
      - intent: file something away
        goal: move a file
        cues: [move]
        facts: [file, to]
        rows: [[inbox/scan.txt, money/scan.txt], [inbox/quote.txt, notes/quote.txt]]
        arguments: {source: "${workspace}/$1", destination: "${workspace}/$2"}
    beyond_capability:
      - goal: permanently delete a file
        cues: [delete|remove]
        facts: [file]
        rows: [[inbox/scan.txt], [logs/backup.log]]
    missing_info:
      - goal: rename a file
        missing: destination
        cues: [rename]
        facts: [file]
        rows: [[notes/trip.md], [inbox/scan.txt], [money/budget.csv]]
  search_files:
    boundary: It finds paths by name. It does not look inside files.
    look_alikes: [list_directory, directory_tree]
    trigger:
      - intent: gather files of a type
        goal: find all files with an extension, in any subfolder
        cues: [all|every|any]
        vocabulary: search
        facts: [extension]
        rows: [[csv], [md]]
        arguments: {path: "${workspace}", pattern: "**/*.$1"}
        also:
          - [directory_tree, {path: "${workspace}"}]
  get_file_info:
    boundary: It gives one file's size, times and permissions.
    look_alikes: [read_text_file, list_directory_with_sizes]
    beyond_capability:
      - goal: make a file executable
        cues: [make, executable]
        facts: [file]
        rows: [[scripts/backup.sh]]
