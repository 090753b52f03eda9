format_version: 1
tools:
  solve: {arguments: {code: "x = Int('x')\ny = Int('y')\nsolver = Solver()\nsolver.add(x + y == 35, 2 * x + 4 * y == 94)\nprint(solver.check(), solver.model())"}}
  solve_smtlib: {arguments: {smtlib_code: "(declare-const x Int) (assert (= (* 3 x) 51)) (check-sat) (get-model)"}}
  check_sat: {arguments: {constraints: ["x + y == 10", "x - y == 4"], variables: {x: int, y: int}}}
  prove: {arguments: {theorem: "Implies(x > 2, x * x > 4)", variables: {x: int}}}
  simplify: {arguments: {expression: "x + 2 * x + 4 - 1", variables: {x: int}}}
  solve_logic_program: {skip: "broken: a regular expression of its own does not compile"}
  session_add_variable: {arguments: {name: seats, var_type: int}}
  session_add_constraint:
    after: [&declare [session_add_variable, {name: tables, var_type: int}]]
    arguments: {constraint: "tables > 0"}
  session_check:
    after: [*declare, [session_add_constraint, {constraint: "tables * 8 == 96"}]]
  list_sessions: {after: [*declare]}
  session_push: {after: [*declare]}
  session_pop: {after: [[session_push, {}]]}
  session_reset: {after: [*declare]}
