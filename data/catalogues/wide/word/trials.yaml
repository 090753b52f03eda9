format_version: 1
tools:
  list_available_documents: {arguments: {directory: "${workspace}"}}
  get_document_info: {arguments: {filename: "${workspace}/proposal.docx"}}
  get_document_text: {arguments: {filename: "${workspace}/volunteer-handbook.docx"}}
  get_document_outline: {arguments: {filename: "${workspace}/proposal.docx"}}
  get_document_xml: {arguments: {filename: "${workspace}/volunteer-handbook.docx"}}
  get_paragraph_text_from_document: {arguments: {filename: "${workspace}/proposal.docx", paragraph_index: 2}}
  find_text_in_document: {arguments: {filename: "${workspace}/proposal.docx", text_to_find: council}}
  get_all_comments: {arguments: {filename: "${workspace}/proposal.docx"}}
  get_comments_by_author: {arguments: {filename: "${workspace}/proposal.docx", author: Mara Quill}}
  get_comments_for_paragraph: {skip: it finds no comment even where the paragraph has one}
  validate_document_footnotes: {after: [[add_footnote_robust, {filename: "${workspace}/minutes-2026-03-12.docx", search_text: Late fees, footnote_text: They brought in 310 euros in 2025.}]], arguments: {filename: "${workspace}/minutes-2026-03-12.docx"}}
  create_document: {arguments: {filename: "${workspace}/newsletter.docx", title: April newsletter}}
  copy_document: {arguments: {source_filename: "${workspace}/proposal.docx", destination_filename: "${workspace}/proposal-v2.docx"}}
  format_text: {arguments: {filename: "${workspace}/proposal.docx", paragraph_index: 3, start_pos: 4, end_pos: 11, bold: true}}
  search_and_replace: {arguments: {filename: "${workspace}/volunteer-handbook.docx", find_text: ten books, replace_text: twelve books}}
  insert_header_near_text: {arguments: {filename: "${workspace}/volunteer-handbook.docx", target_text: A loan can be renewed, header_title: Renewals, position: before}}
  insert_line_or_paragraph_near_text: {arguments: {filename: "${workspace}/volunteer-handbook.docx", target_text: A shift lasts, line_text: Wear your badge at the desk.}}
  insert_numbered_list_near_text: {arguments: {filename: "${workspace}/volunteer-handbook.docx", target_text: The assembly point, list_items: [Raise the alarm, Leave by the nearest door], bullet_type: number}}
  add_heading: {arguments: {filename: "${workspace}/volunteer-handbook.docx", text: Expenses, level: 1}}
  add_paragraph: {arguments: {filename: "${workspace}/volunteer-handbook.docx", text: Bus fares are refunded monthly.}}
  add_picture: {arguments: {filename: "${workspace}/volunteer-handbook.docx", image_path: "${workspace}/logo.png", width: 1.5}}
  add_table: {arguments: {filename: "${workspace}/volunteer-handbook.docx", rows: 2, cols: 2, data: [[Day, Hours], [Saturday, 10 to 16]]}}
  add_page_break: {arguments: {filename: "${workspace}/volunteer-handbook.docx"}}
  create_custom_style: {arguments: {filename: "${workspace}/volunteer-handbook.docx", style_name: Notice, bold: true, font_size: 13}}
  format_table: {arguments: {filename: "${workspace}/proposal.docx", table_index: 0, has_header_row: true, border_style: double}}
  set_table_cell_shading: {arguments: {filename: "${workspace}/proposal.docx", table_index: 0, row_index: 1, col_index: 3, fill_color: FFF2CC}}
  apply_table_alternating_rows: {arguments: {filename: "${workspace}/proposal.docx", table_index: 0}}
  highlight_table_header: {arguments: {filename: "${workspace}/proposal.docx", table_index: 0, header_color: 1565C0}}
  set_table_cell_alignment: {arguments: {filename: "${workspace}/proposal.docx", table_index: 0, row_index: 1, col_index: 3, horizontal: right}}
  set_table_alignment_all: {arguments: {filename: "${workspace}/proposal.docx", table_index: 0, horizontal: center}}
  set_table_column_width: {arguments: {filename: "${workspace}/proposal.docx", table_index: 0, col_index: 0, width: 140}}
  set_table_column_widths: {arguments: {filename: "${workspace}/proposal.docx", table_index: 0, widths: [150, 130, 60, 80]}}
  set_table_width: {arguments: {filename: "${workspace}/proposal.docx", table_index: 0, width: 420}}
  auto_fit_table_columns: {arguments: {filename: "${workspace}/proposal.docx", table_index: 0}}
  format_table_cell_text: {arguments: {filename: "${workspace}/proposal.docx", table_index: 0, row_index: 1, col_index: 3, bold: true}}
  set_table_cell_padding: {arguments: {filename: "${workspace}/proposal.docx", table_index: 0, row_index: 0, col_index: 0, top: 6, bottom: 6}}
  merge_table_cells: {arguments: {filename: "${workspace}/proposal.docx", table_index: 0, start_row: 2, start_col: 2, end_row: 3, end_col: 3}}
  merge_table_cells_horizontal: {arguments: {filename: "${workspace}/proposal.docx", table_index: 0, row_index: 0, start_col: 0, end_col: 1}}
  merge_table_cells_vertical: {arguments: {filename: "${workspace}/minutes-2026-03-12.docx", table_index: 0, col_index: 2, start_row: 1, end_row: 2}}
  add_footnote_robust: {arguments: {filename: "${workspace}/proposal.docx", search_text: step-free, footnote_text: A ramp replaces the four steps.}}
  add_footnote_after_text: {arguments: {filename: "${workspace}/proposal.docx", search_text: study desks, footnote_text: Each has a socket.}}
  add_footnote_before_text: {arguments: {filename: "${workspace}/proposal.docx", search_text: heating, footnote_text: The boiler dates from 1987.}}
  add_footnote_enhanced: {arguments: {filename: "${workspace}/proposal.docx", paragraph_index: 3, footnote_text: Except on public holidays.}}
  delete_footnote_robust: {after: [[add_footnote_robust, {filename: "${workspace}/volunteer-handbook.docx", search_text: three hours, footnote_text: Breaks are included.}]], arguments: {filename: "${workspace}/volunteer-handbook.docx", search_text: three hours}}
  delete_footnote_from_document: {after: [[add_footnote_robust, {filename: "${workspace}/volunteer-handbook.docx", search_text: four weeks, footnote_text: Films are lent for one.}]], arguments: {filename: "${workspace}/volunteer-handbook.docx", search_text: four weeks}}
  add_footnote_to_document: {skip: it appends plain text and makes no real footnote}
  add_endnote_to_document: {skip: it appends plain text and makes no real endnote}
  customize_footnote_style: {arguments: {filename: "${workspace}/proposal.docx", font_name: Georgia, font_size: 9}}
  replace_paragraph_block_below_header: {arguments: {filename: "${workspace}/volunteer-handbook.docx", header_text: Shifts, new_paragraphs: [A shift lasts four hours.]}}
  replace_block_between_manual_anchors: {skip: it never finds the start anchor}
  delete_paragraph: {arguments: {filename: "${workspace}/proposal.docx", paragraph_index: 3}}
  protect_document: {arguments: {filename: "${workspace}/minutes-2026-03-12.docx", password: harbour-26}}
  unprotect_document: {after: [[protect_document, {filename: "${workspace}/volunteer-handbook.docx", password: harbour-26}]], arguments: {filename: "${workspace}/volunteer-handbook.docx", password: harbour-26}}
  convert_to_pdf: {skip: needs LibreOffice or Word}
