id: drag_force
name: Drag force on a body
domain: fluid_dynamics
category: fluid_dynamics
description: Drag force on a body
sympy_str: F = rho*v**2*C_d*A/2
latex: F = \frac{\rho v^2 C_d A}{2}
variables:
  F:
    description: drag force
    unit: N
  rho:
    description: density
    unit: kg/m^3
  v:
    description: speed
    unit: m/s
  C_d:
    description: drag coefficient
    unit: '1'
  A:
    description: frontal area
    unit: m^2
