format_version: 1
tools:
  pptx_get_info: {arguments: {file_path: "${workspace}/quarterly-review.pptx"}}
  pptx_read_slide: {arguments: {file_path: "${workspace}/quarterly-review.pptx", slide_index: 2}}
  pptx_list_shapes: {arguments: {file_path: "${workspace}/quarterly-review.pptx", slide_index: 1}}
  pptx_list_icons: {arguments: {search: chart}}
  pptx_check_layout: {arguments: {file_path: "${workspace}/quarterly-review.pptx"}}
  pptx_render_slide: {skip: needs LibreOffice}
  pptx_create: {arguments: {file_path: "${workspace}/pitch.pptx"}}
  pptx_edit_text: {arguments: {file_path: "${workspace}/quarterly-review.pptx", slide_index: 1, shape_index: 0, text: Highlights of the quarter}}
  pptx_add_paragraph: {arguments: {file_path: "${workspace}/quarterly-review.pptx", slide_index: 3, shape_index: 1, text: Vandalism rose in February}}
  pptx_edit_table_cell: {arguments: {file_path: "${workspace}/quarterly-review.pptx", slide_index: 2, shape_index: 1, row: 2, col: 3, text: "10"}}
  pptx_edit_table_cells: {arguments: {file_path: "${workspace}/onboarding.pptx", slide_index: 2, shape_index: 1, edits: [{row: 1, col: 1, text: "06:30"}, {row: 1, col: 2, text: "14:30"}]}}
  pptx_format_table: {arguments: {file_path: "${workspace}/quarterly-review.pptx", slide_index: 2, shape_index: 1, header_bg: EF6C00}}
  pptx_format_shape: {arguments: {file_path: "${workspace}/quarterly-review.pptx", slide_index: 0, shape_index: 0, left: 2.4}}
  pptx_set_slide_background: {arguments: {file_path: "${workspace}/quarterly-review.pptx", slide_index: 0, color: FFF3E0}}
  pptx_add_textbox: {arguments: {file_path: "${workspace}/quarterly-review.pptx", slide_index: 4, left: 1, top: 2, width: 10, height: 1.5, text: We expect more rides by June.}}
  pptx_add_auto_fit_textbox: {arguments: {file_path: "${workspace}/quarterly-review.pptx", slide_index: 4, left: 1, top: 2, width: 10, height: 1.5, text: Two more districts join in May.}}
  pptx_add_flex_container: {arguments: {file_path: "${workspace}/quarterly-review.pptx", slide_index: 4, left: 1, top: 2, width: 10, height: 1.5, items: [{sizing: grow, type: text, text: April}, {sizing: grow, type: text, text: May}]}}
  pptx_add_shape: {arguments: {file_path: "${workspace}/quarterly-review.pptx", slide_index: 4, shape_type: chevron, left: 1, top: 5, width: 2, height: 1, text: Summer}}
  pptx_add_image: {arguments: {file_path: "${workspace}/quarterly-review.pptx", slide_index: 0, image_path: "${workspace}/logo.png", left: 11, top: 0.4, width: 1.5}}
  pptx_add_table: {arguments: {file_path: "${workspace}/onboarding.pptx", slide_index: 3, rows: [[Topic, Ask], [Pay, Office], [Tools, Foreman]], left: 1, top: 2, width: 6}}
  pptx_add_kpi_row: {arguments: {file_path: "${workspace}/quarterly-review.pptx", slide_index: 4, kpis: [{value: 14%, label: Growth}, {value: "35", label: Stations}], "y": 3}}
  pptx_add_bullet_block: {arguments: {file_path: "${workspace}/quarterly-review.pptx", slide_index: 4, bullets: [Renew the lease, Order batteries], left: 1, top: 2, width: 10, height: 1.5}}
  pptx_add_responsive_card_row: {arguments: {file_path: "${workspace}/quarterly-review.pptx", slide_index: 4, cards: [{title: April, body: Cargo bike trial}, {title: May, body: New app}], left: 1, top: 4, width: 10, max_height: 2}}
  pptx_add_data_table: {arguments: {file_path: "${workspace}/quarterly-review.pptx", slide_index: 4, rows: [[April, 68000], [May, 74000]], columns: [{header: Month}, {header: Rides, align: right}], left: 1, top: 2, width: 6}}
  pptx_add_chart: {arguments: {file_path: "${workspace}/quarterly-review.pptx", slide_index: 4, chart: {chart_type: column, categories: [January, February], series: [{name: Rides, values: [52450, 59300]}]}}}
  pptx_add_milestone_timeline: {arguments: {file_path: "${workspace}/quarterly-review.pptx", slide_index: 4, phases: [{label: Pilot, index_label: "1", year_range: 2023-2024}], milestones: [{x_pos: 0.5, year: "2025", label: Electric bikes}], left: 1, top: 1.5, width: 10, chart_top: 2.6, chart_bottom: 6.5}}
  pptx_add_connector: {arguments: {file_path: "${workspace}/quarterly-review.pptx", slide_index: 4, begin_x: 1, begin_y: 6.8, end_x: 6, end_y: 6.8}}
  pptx_add_callout: {arguments: {file_path: "${workspace}/quarterly-review.pptx", slide_index: 2, text: Busiest district, target_x: 6, target_y: 4.2}}
  pptx_add_icon: {arguments: {file_path: "${workspace}/onboarding.pptx", slide_index: 0, icon_id: briefcase, left: 11, top: 1, width: 1}}
  pptx_add_slide: {arguments: {file_path: "${workspace}/onboarding.pptx"}}
  pptx_add_content_slide: {arguments: {file_path: "${workspace}/quarterly-review.pptx", title: Repairs are a day faster than last year}}
  pptx_add_section_divider: {arguments: {file_path: "${workspace}/quarterly-review.pptx", title: Appendix}}
  pptx_build_slide: {arguments: {file_path: "${workspace}/onboarding.pptx", spec: {layout: content, title: Lockers, elements: [{type: textbox, left: 1, top: 2, width: 10, height: 1.5, text: Collect your key at the office.}]}}}
  pptx_build_deck: {arguments: {file_path: "${workspace}/onboarding.pptx", slides: [{layout: section_divider, title: Safety}, {layout: content, title: Wear gloves for battery work}]}}
  pptx_duplicate_slide: {arguments: {file_path: "${workspace}/onboarding.pptx", slide_index: 1}}
  pptx_delete_shape: {arguments: {file_path: "${workspace}/onboarding.pptx", slide_index: 0, shape_index: 1}}
  pptx_move_slide: {arguments: {file_path: "${workspace}/quarterly-review.pptx", from_index: 3, to_index: 1}}
  pptx_delete_slide: {arguments: {file_path: "${workspace}/onboarding.pptx", slide_index: 3}}
  pptx_set_dimensions: {arguments: {file_path: "${workspace}/onboarding.pptx", width: 10, height: 7.5}}
