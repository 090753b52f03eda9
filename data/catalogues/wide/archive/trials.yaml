format_version: 1
tools:
  echo: {arguments: {message: Ready to pack the minutes}}
  list_archive: {arguments: {input: "${workspace}/archives/lyrics.zip"}}
  get_archive_info: {arguments: {input: "${workspace}/archives/website-2026-03-01.tar.gz"}}
  extract: {arguments: {input: "${workspace}/archives/accounts-2025.zip", output: "${workspace}/accounts/2025"}}
  compress: {arguments: {input: "${workspace}/minutes", output: "${workspace}/archives/minutes.zip", format: zip}}
