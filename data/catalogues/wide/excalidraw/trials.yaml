format_version: 1
tools:
  list_diagram_types: {}
  get_diagram_schema: {arguments: {diagram_type: sequence}}
  kg_info: {}
  whats_connected_to: {arguments: {service_id: ledger}}
  kg_path: {arguments: {from_id: gateway, to_id: ledger}}
  kg_lint: {arguments: {check_owners: true}}
  kg_diff: {arguments: {ref: HEAD~1}}
  kg_drift: {arguments: {code_root: "${workspace}/src"}}
  kg_export: {arguments: {format: mermaid, output_path: "${workspace}/architecture.mmd"}}
  kg_onboarding_doc: {arguments: {output_path: "${workspace}/onboarding.md"}}
  kg_render: {arguments: {output_path: "${workspace}/all.excalidraw"}}
  kg_render_view: {arguments: {node_ids: [bookings, payments], output_path: "${workspace}/checkout.excalidraw"}}
  kg_render_around: {arguments: {service_id: bookings, depth: 1, output_path: "${workspace}/bookings.excalidraw"}}
  kg_render_domain: {arguments: {domain: money, output_path: "${workspace}/money.excalidraw"}}
  create_diagram:
    arguments: &refunds
      output_path: "${workspace}/refunds.excalidraw"
      nodes: [{id: desk, label: Box Office}, {id: refunds, label: Refunds}]
      connections: [{from_id: desk, to_id: refunds, label: request}]
  mermaid_to_excalidraw:
    arguments: {mermaid_syntax: "flowchart LR\n  A[Pick a film] --> B[Pick seats]\n  B --> C[Pay]", output_path: "${workspace}/journey.excalidraw"}
  get_diagram_info:
    after: &draw [[create_diagram, *refunds]]
    arguments: {file_path: "${workspace}/refunds.excalidraw"}
  export_diagram:
    after: *draw
    arguments: {input_path: "${workspace}/refunds.excalidraw", output_path: "${workspace}/refunds.svg", format: svg}
  modify_diagram:
    after: *draw
    arguments: {file_path: "${workspace}/refunds.excalidraw", operations: [{op: add_node, id: bank, label: Bank}]}
  kg_import: {after: *draw, arguments: {excalidraw_path: "${workspace}/refunds.excalidraw"}}
  kg_add_service: {arguments: {id: loyalty, label: Loyalty Points, domain: sales, owner: "@web"}}
  kg_link: {arguments: {from_id: bookings, to_id: listings, label: showtimes}}
  kg_unlink: {arguments: {from_id: listings, to_id: seats}}
  kg_set_domain: {arguments: {service_id: kiosk, domain: edge}}
  kg_remove_service: {arguments: {id: kiosk}}
  kg_init: {arguments: {graph_path: "${workspace}/snack-bar.md", title: Snack bar}}
