format_version: 1
tools:
  info: {}
  molecular_weight_calculator: {arguments: {formula: C8H10N4O2, composition: true}}
  isotope_distribution: {arguments: {formula: CH2Cl2, limit: 4}}
  find_chemical_compound: {arguments: {query: caffeine, by: name}}
