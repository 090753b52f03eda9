format_version: 1
tools:
  generate_echarts:
    arguments: {echartsOption: '{"xAxis": {"type": "category", "data": ["Jan", "Feb"]}, "yAxis": {}, "series": [{"type": "bar", "data": [410, 468]}]}', outputType: svg}
  generate_line_chart:
    arguments: &visits {title: Pool visits, data: [{time: Jan, value: 410}, {time: Feb, value: 468}, {time: Mar, value: 530}], outputType: svg}
  generate_area_chart: {arguments: *visits}
  generate_bar_chart:
    arguments: &tickets {title: Tickets, data: [{category: Adult, value: 620}, {category: Child, value: 480}, {category: Senior, value: 150}], outputType: svg}
  generate_pie_chart: {arguments: *tickets}
  generate_funnel_chart:
    arguments: {data: [{category: Enquired, value: 200}, {category: Trial swim, value: 90}, {category: Joined, value: 35}], outputType: svg}
  generate_radar_chart:
    arguments: {data: [{name: Cleanliness, value: 82}, {name: Staff, value: 91}, {name: Price, value: 64}, {name: Hours, value: 70}], outputType: svg}
  generate_scatter_chart:
    arguments: {axisXTitle: Temperature, axisYTitle: Visits, data: [{x: 8, y: 40}, {x: 14, y: 66}, {x: 21, y: 118}], outputType: svg}
  generate_sankey_chart:
    arguments: {data: [{source: Income, target: Wages, value: 52}, {source: Income, target: Heating, value: 31}], outputType: svg}
  generate_gauge_chart: {arguments: {data: [{name: Lockers in use, value: 72}], outputType: svg}}
  generate_treemap_chart:
    arguments: &costs {data: [{name: Energy, value: 40, children: [{name: Heating, value: 31}, {name: Lights, value: 9}]}, {name: Wages, value: 52}], outputType: svg}
  generate_sunburst_chart: {arguments: *costs}
  generate_heatmap_chart:
    arguments: {data: [{x: Mon, y: Morning, value: 34}, {x: Mon, y: Evening, value: 58}, {x: Sat, y: Morning, value: 96}, {x: Sat, y: Evening, value: 21}], outputType: svg}
  generate_candlestick_chart:
    arguments: {data: [{date: "2026-03-16", open: 31, high: 34, low: 30, close: 33}, {date: "2026-03-17", open: 33, high: 35, low: 29, close: 30}], outputType: svg}
  generate_boxplot_chart:
    arguments: {data: [{category: Crawl, value: 38}, {category: Crawl, value: 41}, {category: Crawl, value: 44}, {category: Crawl, value: 47}, {category: Crawl, value: 55}], outputType: svg}
  generate_graph_chart:
    arguments: {data: {nodes: [{id: pump, name: Pump}, {id: filter, name: Filter}], edges: [{source: pump, target: filter}]}, layout: circular, outputType: svg}
  generate_parallel_chart:
    arguments: {dimensions: [Length, Depth, Warmth], data: [{name: Main pool, values: [25, 2, 28]}, {name: Teaching pool, values: [12, 1, 31]}], outputType: svg}
  generate_tree_chart:
    arguments: {data: {name: Manager, children: [{name: Lifeguards}, {name: Reception}]}, outputType: svg}
