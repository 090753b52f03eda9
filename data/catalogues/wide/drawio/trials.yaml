format_version: 1
tools:
  diagram: {arguments: {action: load, name: network, file_path: "${workspace}/office-network.drawio"}}
  inspect:
    after: &load [[diagram, {action: load, name: returns, file_path: "${workspace}/returns.drawio"}]]
    arguments: {action: overlaps, diagram_name: returns}
  style: {arguments: {action: build, fill_color: "#dae8fc", rounded: true, bold: true}}
  draw:
    after: *load
    arguments: {action: add_vertices, diagram_name: returns, vertices: [{label: Replace, x: 400, y: 280}]}
  layout: {after: *load, arguments: {action: resolve_overlaps, diagram_name: returns}}
