# One person's invented accounts for 2026.
commits:
  - author: noor
    date: 2026-01-01 10:00 +0000
    message: Open the accounts
    files:
      .gitignore: |
        *.xlsx
        *.html
        __pycache__/
        *.picklecache
        .countbean/
      main.beancount: |
        option "title" "Household"
        option "operating_currency" "EUR"
        include "accounts.beancount"
        include "transactions.beancount"
        include "prices.beancount"
      accounts.beancount: |
        2026-01-01 open Assets:Checking
        2026-01-01 open Assets:Savings
        2026-01-01 open Liabilities:CreditCard
        2026-01-01 open Equity:Opening-Balances
        2026-01-01 open Income:Salary
        2026-01-01 open Income:Interest
        2026-01-01 open Expenses:Rent
        2026-01-01 open Expenses:Groceries
        2026-01-01 open Expenses:Utilities
        2026-01-01 open Expenses:Transport
        2026-01-01 open Expenses:Dining
        2026-01-01 open Expenses:Books
        2026-01-01 open Expenses:Unclassified
      prices.beancount: |
        2026-01-01 price USD 0.91 EUR
      transactions.beancount: |
        2026-01-01 * "Opening" "Checking balance"
          Assets:Checking  2140.00 EUR
          Equity:Opening-Balances
        2026-01-01 * "Opening" "Savings balance"
          Assets:Savings  6500.00 EUR
          Equity:Opening-Balances
  - author: noor
    date: 2026-03-15 18:20 +0000
    message: Enter January to mid-March
    files:
      transactions.beancount: |
        2026-01-01 * "Opening" "Checking balance"
          Assets:Checking  2140.00 EUR
          Equity:Opening-Balances
        2026-01-01 * "Opening" "Savings balance"
          Assets:Savings  6500.00 EUR
          Equity:Opening-Balances
        2026-01-02 * "Linden Lettings" "Rent"
          Expenses:Rent  980.00 EUR
          Assets:Checking
        2026-01-06 * "Greenway Market" "Groceries"
          Expenses:Groceries  84.20 EUR
          Assets:Checking
        2026-01-09 * "Northlight Energy" "Electricity"
          Expenses:Utilities  96.00 EUR
          Assets:Checking
        2026-01-11 * "City Transit" "Monthly pass"
          Expenses:Transport  49.00 EUR
          Assets:Checking
        2026-01-14 * "Trattoria Nebbia" "Dinner"
          Expenses:Dining  58.50 EUR
          Liabilities:CreditCard
        2026-01-20 * "Greenway Market" "Groceries"
          Expenses:Groceries  102.65 EUR
          Assets:Checking
        2026-01-25 * "Kestrel Design" "Salary"
          Assets:Checking  2850.00 EUR
          Income:Salary
        2026-01-26 * "Transfer" "To savings"
          Assets:Savings  400.00 EUR
          Assets:Checking
        2026-02-02 * "Linden Lettings" "Rent"
          Expenses:Rent  980.00 EUR
          Assets:Checking
        2026-02-06 * "Greenway Market" "Groceries"
          Expenses:Groceries  91.55 EUR
          Assets:Checking
        2026-02-09 * "Northlight Energy" "Electricity"
          Expenses:Utilities  84.60 EUR
          Assets:Checking
        2026-02-11 * "City Transit" "Monthly pass"
          Expenses:Transport  49.00 EUR
          Assets:Checking
        2026-02-14 * "Quill Books" "Two novels"
          Expenses:Books  31.90 EUR
          Liabilities:CreditCard
        2026-02-20 * "Greenway Market" "Groceries"
          Expenses:Groceries  93.65 EUR
          Assets:Checking
        2026-02-25 * "Kestrel Design" "Salary"
          Assets:Checking  2850.00 EUR
          Income:Salary
        2026-02-26 * "Transfer" "To savings"
          Assets:Savings  400.00 EUR
          Assets:Checking
        2026-03-02 * "Linden Lettings" "Rent"
          Expenses:Rent  980.00 EUR
          Assets:Checking
        2026-03-06 * "Greenway Market" "Groceries"
          Expenses:Groceries  98.90 EUR
          Assets:Checking
        2026-03-09 * "Northlight Energy" "Electricity"
          Expenses:Utilities  73.20 EUR
          Assets:Checking
        2026-03-11 * "City Transit" "Monthly pass"
          Expenses:Transport  49.00 EUR
          Assets:Checking
        2026-03-14 * "Saffron House" "Birthday dinner"
          Expenses:Dining  112.00 EUR
          Liabilities:CreditCard
  - author: noor
    date: 2026-03-16 08:05 +0000
    message: Add the dollar rate for March
    files:
      prices.beancount: |
        2026-01-01 price USD 0.91 EUR
        2026-03-16 price USD 0.93 EUR
