id: sensible_heat
name: Sensible heat
domain: thermodynamics
category: thermodynamics
description: Sensible heat
sympy_str: q = m*c*dT
latex: q = m c \Delta T
variables:
  q:
    description: heat
    unit: J
  m:
    description: mass
    unit: kg
  c:
    description: specific heat
    unit: J/(kg*K)
  dT:
    description: temperature change
    unit: K
