format_version: 1
tools:
  calculate: {arguments: {expression: "sqrt(144) + 2 ** 5"}}
  statistics: {arguments: {numbers: [72, 85, 64, 91, 78], operation: median}}
  compound_interest: {arguments: {principal: 8000, rate: 0.035, time: 5}}
  convert_units: {arguments: {value: 26.2, from_unit: mi, to_unit: km, unit_type: length}}
  matrix_multiply: {arguments: {matrix_a: &matrix [[4, 2], [1, 3]], matrix_b: [[1, 0], [2, 5]]}}
  matrix_transpose: {arguments: {matrix: *matrix}}
  matrix_determinant: {arguments: {matrix: *matrix}}
  matrix_inverse: {arguments: {matrix: *matrix}}
  matrix_eigenvalues: {arguments: {matrix: *matrix}}
  plot_function: {arguments: {expression: "x**2 - 3", x_range: [-4, 4], num_points: 20}}
  create_histogram: {arguments: {data: [72, 85, 64, 91, 78, 69, 88], bins: 4, title: Exam marks}}
  plot_line_chart: {arguments: {x_data: [1, 2, 3, 4], y_data: [3.1, 4.4, 6.2, 9.0], title: Seedling height}}
  plot_scatter_chart: {arguments: {x_data: [2, 4, 5, 8], y_data: [58, 66, 74, 90], title: Hours studied and marks}}
  plot_box_plot: {arguments: {data_groups: [[61, 72, 75, 88], [55, 64, 79, 93]], group_labels: [Morning, Evening]}}
  plot_financial_line: {arguments: {days: 30, trend: bullish, start_price: 50}}
  load_variable: {arguments: {name: patio_area}}
  save_calculation: {arguments: {name: fence_length, expression: "2 * (12 + 7.5)", result: 39}}
