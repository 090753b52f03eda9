id: kinetic_energy
name: Kinetic energy
domain: mechanics
category: mechanics
description: Kinetic energy
sympy_str: K = m*v**2/2
latex: K = \frac{m v^2}{2}
variables:
  K:
    description: kinetic energy
    unit: J
  m:
    description: mass
    unit: kg
  v:
    description: speed
    unit: m/s
