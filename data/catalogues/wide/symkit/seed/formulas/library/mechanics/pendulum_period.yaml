id: pendulum_period
name: Period of a simple pendulum
domain: mechanics
category: mechanics
description: Period of a simple pendulum
sympy_str: T = 2*pi*sqrt(L/g)
latex: T = 2\pi\sqrt{L/g}
variables:
  T:
    description: period
    unit: s
  L:
    description: length
    unit: m
  g:
    description: gravitational acceleration
    unit: m/s^2
