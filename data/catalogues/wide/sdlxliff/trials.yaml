format_version: 1
tools:
  get_sdlxliff_statistics: {arguments: {file_path: "${workspace}/kettle-manual-de.sdlxliff"}}
  read_sdlxliff: {arguments: {file_path: "${workspace}/kettle-manual-de.sdlxliff", limit: 5}}
  get_sdlxliff_segment: {arguments: {file_path: "${workspace}/kettle-manual-de.sdlxliff", segment_id: "3"}}
  qa_check_sdlxliff: {arguments: {file_path: "${workspace}/kettle-manual-de.sdlxliff"}}
  validate_sdlxliff_segment: {arguments: {file_path: "${workspace}/kettle-manual-de.sdlxliff", segment_id: "4", target_text: Tauchen Sie den Sockel nie in Wasser.}}
  update_sdlxliff_segment: {arguments: {file_path: "${workspace}/kettle-manual-de.sdlxliff", segment_id: "4", target_text: Tauchen Sie den Sockel nie in Wasser.}}
  save_sdlxliff: {after: [[update_sdlxliff_segment, {file_path: "${workspace}/kettle-manual-de.sdlxliff", segment_id: "5", target_text: Entkalken Sie den Wasserkocher alle 4 Wochen.}]], arguments: {file_path: "${workspace}/kettle-manual-de.sdlxliff"}}
