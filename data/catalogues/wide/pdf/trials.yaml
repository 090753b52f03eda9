format_version: 1
tools:
  server_info: {}
  list_capabilities: {}
  textextraction__is_scanned_pdf: {arguments: {pdf_path: "${workspace}/invoice.pdf"}}
  textextraction__extract_text: {arguments: {pdf_path: "${workspace}/invoice.pdf", inline: true}}
  textextraction__ocr_pdf: {skip: needs Tesseract}
  tableextraction__extract_tables: {arguments: {pdf_path: "${workspace}/annual-report.pdf", pages: "2", method: pdfplumber}}
  documentanalysis__analyze_pdf_health: {arguments: {pdf_path: "${workspace}/annual-report.pdf"}}
  documentanalysis__extract_metadata: {arguments: {pdf_path: "${workspace}/annual-report.pdf"}}
  documentanalysis__get_document_structure: {arguments: {pdf_path: "${workspace}/annual-report.pdf"}}
  formmanagement__extract_form_data: {arguments: {pdf_path: "${workspace}/membership-form.pdf"}}
  formmanagement__is_xfa_pdf: {arguments: {pdf_path: "${workspace}/membership-form.pdf"}}
  formmanagement__extract_xfa_fields: {skip: the seed has no XFA form}
  annotations__extract_all_annotations: {arguments: {pdf_path: "${workspace}/annual-report-draft.pdf"}}
  advancedforms__validate_form_data: {arguments: {pdf_path: "${workspace}/membership-form.pdf", form_data: '{"postcode": "4821"}', validation_rules: '{"postcode": {"required": true, "max_length": 4}}'}}
  securityanalysis__analyze_pdf_security: {arguments: {pdf_path: "${workspace}/annual-report.pdf"}}
  securityanalysis__detect_watermarks: {arguments: {pdf_path: "${workspace}/annual-report-draft.pdf"}}
  contentanalysis__analyze_layout: {arguments: {pdf_path: "${workspace}/annual-report.pdf", pages: "2"}}
  contentanalysis__classify_content: {arguments: {pdf_path: "${workspace}/annual-report.pdf"}}
  contentanalysis__summarize_content: {arguments: {pdf_path: "${workspace}/annual-report.pdf", summary_length: short}}
  pdfutilities__compare_pdfs: {arguments: {pdf_path1: "${workspace}/annual-report-draft.pdf", pdf_path2: "${workspace}/annual-report.pdf"}}
  misctools__extract_links: {arguments: {pdf_path: "${workspace}/annual-report.pdf"}}
  misctools__extract_charts: {skip: it takes the logo for a chart and misses the drawn one}
  structuredetection__detect_structure: {arguments: {pdf_path: "${workspace}/annual-report.pdf", inline: true}}
  permitform__get_field_schema: {arguments: {field_definitions_path: "${workspace}/roof-permit-fields.json"}}
  permitform__validate_permit_form_data: {arguments: {form_data: '{"applicant": "Noor Haldane", "site": "Dairy barn"}', field_definitions_path: "${workspace}/roof-permit-fields.json"}}
  formmanagement__create_form_pdf: {arguments: {output_path: "${workspace}/proxy-form.pdf", title: Proxy vote, fields: '[{"name": "member", "type": "text", "label": "Member"}]'}}
  formmanagement__fill_form_pdf: {arguments: {input_path: "${workspace}/membership-form.pdf", output_path: "${workspace}/filled.pdf", form_data: '{"full_name": "Noor Haldane", "shares": "4"}'}}
  documentassembly__merge_pdfs: {arguments: {pdf_paths: '["${workspace}/annual-report.pdf", "${workspace}/invoice.pdf"]', output_path: "${workspace}/merged.pdf"}}
  documentassembly__reorder_pdf_pages: {arguments: {pdf_path: "${workspace}/annual-report.pdf", page_order: "[1, 3, 2, 4]", output_path: "${workspace}/reordered.pdf"}}
  documentassembly__split_pdf: {arguments: {pdf_path: "${workspace}/annual-report.pdf", split_method: pages}}
  annotations__add_highlights: {arguments: {input_path: "${workspace}/annual-report.pdf", output_path: "${workspace}/highlighted.pdf", highlights: '[{"page": 1, "text": "dividend"}]'}}
  annotations__add_stamps: {arguments: {input_path: "${workspace}/invoice.pdf", output_path: "${workspace}/approved.pdf", stamps: '[{"page": 1, "type": "APPROVED"}]'}}
  annotations__add_sticky_notes: {arguments: {input_path: "${workspace}/annual-report.pdf", output_path: "${workspace}/noted.pdf", notes: '[{"page": 2, "content": "Add the costs"}]'}}
  imageprocessing__extract_images: {arguments: {pdf_path: "${workspace}/annual-report.pdf", output_directory: "${workspace}/images"}}
  imageprocessing__extract_vector_graphics: {arguments: {pdf_path: "${workspace}/annual-report.pdf", pages: "3", output_directory: "${workspace}/vectors"}}
  imageprocessing__pdf_to_markdown: {arguments: {pdf_path: "${workspace}/annual-report.pdf", output_directory: "${workspace}/markdown"}}
  imageprocessing__markdown_to_pdf: {skip: needs pandoc and a PDF engine}
  advancedforms__add_date_field: {arguments: {input_path: "${workspace}/membership-form.pdf", output_path: "${workspace}/dated.pdf", field_name: joined}}
  advancedforms__add_form_fields: {arguments: {input_path: "${workspace}/membership-form.pdf", output_path: "${workspace}/with-phone.pdf", fields: '[{"page": 1, "type": "text", "name": "phone", "x": 170, "y": 400}]'}}
  advancedforms__add_radio_group: {arguments: {input_path: "${workspace}/membership-form.pdf", output_path: "${workspace}/with-payment.pdf", group_name: payment, options: '["Transfer", "Direct debit"]'}}
  advancedforms__add_textarea_field: {arguments: {input_path: "${workspace}/membership-form.pdf", output_path: "${workspace}/with-remarks.pdf", field_name: remarks}}
  pdfutilities__convert_to_images: {arguments: {pdf_path: "${workspace}/invoice.pdf", dpi: 72}}
  pdfutilities__optimize_pdf: {arguments: {pdf_path: "${workspace}/annual-report.pdf"}}
  pdfutilities__repair_pdf: {arguments: {pdf_path: "${workspace}/invoice.pdf"}}
  pdfutilities__rotate_pages: {arguments: {pdf_path: "${workspace}/annual-report.pdf", rotation: 90, pages: "3"}}
  misctools__add_field_validation: {arguments: {input_path: "${workspace}/membership-form.pdf", output_path: "${workspace}/limited.pdf", validation_rules: '{"postcode": {"max_length": 4}}'}}
  misctools__merge_pdfs_advanced: {arguments: {input_paths: '["${workspace}/annual-report.pdf", "${workspace}/membership-form.pdf"]', output_path: "${workspace}/pack.pdf", add_page_numbers: true}}
  misctools__split_pdf_by_bookmarks: {arguments: {input_path: "${workspace}/annual-report.pdf", output_directory: "${workspace}/chapters"}}
  misctools__split_pdf_by_pages: {arguments: {input_path: "${workspace}/annual-report.pdf", output_directory: "${workspace}/halves", page_ranges: '["1-2", "3-4"]'}}
  structuredetection__batch_extract: {arguments: {pdf_path: "${workspace}/annual-report.pdf", sections: '[{"pages": "2-3", "output_dir": "${workspace}/results"}]'}}
  structuredetection__split_pdf_by_structure: {arguments: {pdf_path: "${workspace}/annual-report.pdf", output_directory: "${workspace}/sections"}}
  permitform__fill_permit_form: {arguments: {template_path: "${workspace}/roof-permit.pdf", form_data: '{"applicant": "Noor Haldane", "site": "Dairy barn"}', field_definitions_path: "${workspace}/roof-permit-fields.json", output_path: "${workspace}/permit-filled.pdf"}}
  permitform__preview_field_positions: {arguments: {template_path: "${workspace}/roof-permit.pdf", field_definitions_path: "${workspace}/roof-permit-fields.json", output_path: "${workspace}/permit-preview.pdf"}}
  permitform__insert_attachment_pages: {arguments: {source_pdf_path: "${workspace}/roof-permit.pdf", attachments: '[{"name": "logo", "page_title": "Our logo", "content_type": "image", "image_path": "${workspace}/logo.png"}]', output_path: "${workspace}/permit-attached.pdf"}}
