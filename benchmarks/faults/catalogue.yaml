# What the operators know about the default catalogue. The checks never read this file.

# Things that exist and could be taken for each other, things of that sort that do not exist,
# and vague words for one of them.
entities:
  filesystem:
    - real: [notes/kitchen.md, notes/reading.md, notes/trip.md, recipes/dal.md, recipes/focaccia.md,
             inbox/quote.txt, inbox/scan.txt, money/budget.csv, money/subscriptions.csv,
             logs/backup.log, scripts/backup.sh]
      absent: [notes/garden.md, money/taxes.csv]
      vague: {en: [that file, the file from before, one of my notes], zh: [那个文件, 之前那份]}
    - real: [inbox, logs, money, notes, recipes, scripts]
      absent: [invoices, holiday]
      vague: {en: [usual, other], zh: [那个, 常用的]}
    - real: [csv, md, txt]
      absent: [pdf, docx]
      vague: {en: [relevant], zh: [那种]}
  git:
    - real: [main, release-1.2, feature/pdf-export, fix/vat-rounding]
      absent: [release-0.9, feature/sso]
      vague: {en: [the other branch, the one I worked on], zh: [另一个, 之前那个]}
    - real: [v1.1.0, v1.2.0]
      absent: [v0.9.0]
      vague: {en: [an older release], zh: [某个旧版本]}
    - real: [README.md, config/settings.toml, billing/customers.py, billing/discounts.py]
      absent: [billing/refunds.py]
      vague: {en: [the file I edited, that file], zh: [我改的那个文件]}
  sqlite:
    - real: [Bergen, Oslo, Trondheim, Tromso]
      absent: [Stavanger, Drammen]
      vague: {en: [that city, the north], zh: [那个城市]}
    - real: [House Espresso, Huila Washed, Night Decaf, Sidamo Natural, Kivu Peaberry, Winter Blend]
      absent: [Summer Blend, Java Estate]
      vague: {en: [the usual coffee, that one], zh: [那款咖啡]}
    - real: [Fjord Kaffe, Kaia Bakeri, Nordlys Bar, Torget Deli, Bryggen Books, Elva Kantine,
             Parken Kiosk, Havna Hotell, Loftet, Sykkelkafeen, Stasjonen]
      absent: [Brygga Bistro]
      vague: {en: [that cafe, our best customer], zh: [那家店]}
    - real: [shipped, pending, cancelled]
      absent: [refunded, returned]
      vague: {en: [problematic], zh: [有问题]}
    - real: [Colombia, Ethiopia, Rwanda]
      absent: [Brazil]
      vague: {en: [that country], zh: [那个国家]}
    - real: [customers, suppliers, products, orders, order_items]
      absent: [invoices]
    - real: [price, stock]
    - real: ["1016", "1017", "1018", "1019", "1020", "1010", "1004"]
      absent: ["1071"]
  memory:
    - real: [Ingrid, Tomas, Amara, Kenji]
      absent: [Priya, Mateo]
      vague: {en: [my colleague, someone on the team], zh: [那位同事]}
    - real: [Lighthouse, Orchard]
      absent: [Harbour]
      vague: {en: [the project], zh: [那个]}
    - real: [Postgres, Figma, Lisbon, vegetarian, Japanese, Portuguese, MySQL]
      absent: [Kubernetes, Nairobi]
      vague: {en: [that thing], zh: [那个东西]}
  time:
    - real: [Asia/Tokyo, Asia/Seoul, Asia/Shanghai, Asia/Singapore, Asia/Dubai, Asia/Kolkata,
             Europe/Oslo, Europe/London, Europe/Lisbon, Europe/Berlin, Europe/Paris, Europe/Madrid,
             America/New_York, America/Chicago, America/Los_Angeles, America/Toronto, America/Lima,
             America/Sao_Paulo, Africa/Nairobi, Africa/Cairo, Australia/Sydney, Australia/Perth,
             Pacific/Auckland]
      vague: {en: [Australia, the US, our other office], zh: [美国, 那边]}

# Tools that sound like the key and do another job. Those that would answer too are left out.
wrong_tools:
  read_text_file: [get_file_info]
  read_file: [get_file_info]
  read_multiple_files: [get_file_info]
  get_file_info: [read_text_file]
  list_directory: [get_file_info, list_allowed_directories]
  list_directory_with_sizes: [list_directory, directory_tree]
  directory_tree: [list_allowed_directories, get_file_info]
  list_allowed_directories: [list_directory]
  search_files: [list_allowed_directories, get_file_info]
  edit_file: [write_file, read_text_file]
  write_file: [create_directory]
  create_directory: [write_file]
  move_file: [read_text_file, write_file]
  get_current_time: [convert_time]
  convert_time: [get_current_time]
  git_status: [git_diff_staged, git_log]
  git_diff_unstaged: [git_diff_staged, git_status]
  git_diff_staged: [git_diff_unstaged, git_status]
  git_diff: [git_show, git_diff_unstaged, git_checkout]
  git_show: [git_diff, git_log]
  git_log: [git_status, git_branch]
  git_add: [git_diff_unstaged, git_commit]
  git_reset: [git_diff_staged]
  git_commit: [git_diff_staged]
  git_checkout: [git_show, git_diff]
  git_create_branch: [git_branch, git_checkout]
  git_branch: [git_status, git_log]
  read_query: [describe_table]
  write_query: [read_query]
  describe_table: [read_query, list_tables]
  list_tables: [describe_table]
  create_table: [append_insight]
  open_nodes: [delete_entities]
  search_nodes: [create_entities]
  add_observations: [open_nodes, search_nodes]
  create_entities: [search_nodes]
  create_relations: [open_nodes, add_observations]
  delete_entities: [open_nodes]
  delete_observations: [delete_entities, open_nodes]
  delete_relations: [delete_entities, open_nodes]

# Conditions that a person might add, and that the item's gold would then ignore.
conditions:
  git_log:
    en: [Only the ones by Tomas., Leave out anything that touches the tests.]
    zh: [只要 Tomas 提交的。, 不要包含改测试的那些。]
  read_text_file:
    en: [Skip the header line., Only the lines that mention a price.]
    zh: [跳过第一行。]
  list_directory:
    en: [Only the ones changed since Monday., Sort them by size.]
    zh: [按大小排序。]
  search_files:
    en: [Leave out the inbox folder.]
    zh: [不要包括 inbox 里的。]
  git_create_branch:
    en: [Base it on v1.1.0.]
    zh: [要基于 v1.1.0。]
