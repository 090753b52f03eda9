format_version: 1
tools:
  calculate: {arguments: {expression: "2500 * 1.04 ** 10"}}
  gross_margin: {arguments: {revenue: 84000, cogs: 51000}}
  us_income_tax_estimate: {arguments: {taxable_income: 72000, filing_status: single}}
  self_employment_tax: {arguments: {net_self_employment_income: 48000}}
  depreciation: {arguments: {asset_cost: 18000, useful_life: 5, salvage_value: 3000}}
  payroll_summary: {arguments: {gross_annual_salary: 65000}}
  loan_amortization: {arguments: {principal: 240000, annual_rate_pct: 5.5, term_years: 25}}
  percent_change: {arguments: {old_value: 80, new_value: 92}}
  break_even: {arguments: {fixed_costs: 12000, price_per_unit: 25, variable_cost_per_unit: 10}}
  currency_format: {arguments: {amount: 1234567.891, decimals: 2}}
