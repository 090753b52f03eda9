format_version: 1
tools:
  tool_get_color_info_local: {arguments: {color_hex: "#1f6f54"}}
  tool_check_contrast: {arguments: {foreground: "#777777", background: "#ffffff"}}
  tool_convert_color: {arguments: {value: "#ff8800", source: hex, target: hsl}}
  tool_get_complementary_color: {arguments: {color_hex: "#3366cc"}}
  tool_generate_gradient: {arguments: {start_color: "#ff0000", end_color: "#0000ff", steps: 4}}
  tool_simulate_color_blindness:
    arguments: {color_hex: "#d62728", blindness_type: deuteranopia}
  tool_get_css_variables: {arguments: {palette: ["#1f6f54", "#f4e9d8"], prefix: brand}}
  tool_get_color_info: {skip: needs the network}
  tool_generate_palette: {skip: needs the network}
