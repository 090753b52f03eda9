# The settings of the run that docs/creation-figures.md reports.
families_apart: true
limits: {steps: 8}
