format_version: 1
tools:
  math: {arguments: {operation: integrate, expression: "x**2", variable: x, lower: "0", upper: "3", session: false}}
  formula_search: {arguments: {query: pendulum}}
  formula_get: {arguments: {formula_id: drag_force}}
  formula_categories: {}
  formula_stats: {}
  list_patterns: {}
  tool_categories: {}
  tool_recommend: {arguments: {task: solve a quadratic equation}}
  intent_execute: {arguments: {intent: simplify this, expression: "sin(x)**2 + cos(x)**2"}}
  list_domain_symbols: {after: [&pipe [session_start, {name: Pipe flow, domain: fluid_dynamics}]], arguments: {domain: fluid_dynamics}}
  lookup_symbol: {after: [*pipe], arguments: {name: rho, domain: fluid_dynamics}}
  lean_status: {}
  generate_output: {arguments: {format: latex, title: Momentum from energy, steps: [{description: Differentiate by speed, latex: "\\frac{d}{dv} \\frac{m v^2}{2}"}], final_result: m v}}
  assume: {arguments: {variables: {x: positive}}}
  show_assumptions: {after: [&assume [assume, {variables: {m: positive}}]]}
  unassume: {after: [*assume], arguments: {variables: [m]}}
  clear_assumptions: {after: [*assume]}
  session_start: {arguments: {name: Pendulum, domain: mechanics}}
  session_status:
    after: &derived
      - [session_start, {name: Momentum, domain: mechanics, goal: derive momentum from kinetic energy}]
      - [session_load_formula, {expression: "m*v**2/2"}]
      - [math, {operation: diff, expression: "m*v**2/2", variable: v, session: true}]
  session_show: {after: *derived, arguments: {show_steps: true}}
  session_explain: {after: *derived}
  session_get_steps: {after: *derived}
  session_list: {after: *derived}
  session_suggest_formulas: {after: *derived}
  session_verify_step: {after: *derived}
  session_verify_session: {after: *derived}
  session_load_formula: {after: *derived, arguments: {expression: "F = m*a"}}
  session_set_goal: {after: *derived, arguments: {goal: find the force, target_expression: "F = m*a"}}
  session_add_note: {after: *derived, arguments: {note: Holds well below the speed of light, note_type: limitation}}
  session_record_step: {after: *derived, arguments: {expression: "p = m*v", description: Name the result}}
  session_rollback: {after: *derived, arguments: {to_step: 1}}
  register_symbol: {after: *derived, arguments: {name: p, meaning: momentum, domain: mechanics, unit: kg*m/s}}
  check_symbol_conflicts: {after: *derived}
  assume_for_step: {after: *derived, arguments: {args: v positive}}
  list_assumptions: {after: [&step [assume_for_step, {args: v positive}]]}
  check_assumption_conflicts: {after: [*step]}
  clear_step_assumptions: {after: [*step]}
  session_abort: {after: *derived}
  session_resume:
    after: [[session_start, {name: Drag, domain: fluid_dynamics}], [session_abort, {}]]
    arguments: {session_id: "${1.session_id}"}
  session_complete: {after: *derived, arguments: {description: Momentum of a point mass}}
  formula_promote:
    after:
      - [session_start, {name: Spring force, domain: mechanics}]
      - [math, {operation: diff, expression: "k*x**2/2", variable: x, session: true}]
      - [session_complete, {description: Force from spring energy}]
    arguments: {formula_id: "${3.saved_id}", new_id: spring_force}
  derive: {arguments: {goal: derive the terminal speed from the drag force, given: ["m*g = rho*v**2*C_d*A/2"], domain: fluid_dynamics, external_sources: []}}
  formula_add: {arguments: {id: wave_speed, name: Wave speed, sympy_str: "v = f*w", latex: "v = f w", domain: mechanics, category: mechanics, variables: {v: {description: speed, unit: m/s}, f: {description: frequency, unit: Hz}, w: {description: wavelength, unit: m}}}}
  formula_remove: {arguments: {formula_id: sensible_heat}}
  formula_reindex: {}
  session_certify: {skip: needs a Lean toolchain}
  python_exec: {skip: "switched off, as it runs arbitrary code"}
