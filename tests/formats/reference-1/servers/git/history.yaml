# A small invoicing library. Its authors are invented.
commits:
  - author: ingrid
    date: 2026-01-08 09:12 +0000
    message: Start the invoicing library
    files:
      README.md: "# Tally\n\nInvoices for small firms.\n"
      config/settings.toml: "currency = \"NOK\"\npayment_days = 14\n"
      billing/customers.py: "def display_name(customer):\n    return customer.name\n"
      billing/invoice.py: "def total(lines):\n    return sum(line.price for line in lines)\n"
  - author: tomas
    date: 2026-01-15 14:40 +0000
    message: Multiply prices by quantity
    files:
      billing/invoice.py: "def total(lines):\n    return sum(line.price * line.quantity for line in lines)\n"
  - author: amara
    date: 2026-01-27 11:05 +0000
    message: Add VAT
    tag: v1.1.0
    files:
      billing/vat.py: "RATE = 0.25\n\n\ndef vat(amount):\n    return amount * RATE\n"
  - author: tomas
    date: 2026-02-09 16:22 +0000
    message: Number invoices by year
    files:
      billing/numbers.py: "def invoice_number(year, count):\n    return f\"{year}-{count}\"\n"
  - author: ingrid
    date: 2026-02-23 10:48 +0000
    message: Pad invoice numbers to four digits
    tag: v1.2.0
    files:
      billing/numbers.py: "def invoice_number(year, count):\n    return f\"{year}-{count:04}\"\n"
  - branch: release-1.2
    author: ingrid
    date: 2026-02-24 08:30 +0000
    message: Write the release notes for 1.2
    files:
      RELEASE.md: "1.2: invoice numbers carry the year.\n"
  - author: amara
    date: 2026-02-27 13:15 +0000
    message: Work out due dates
    files:
      billing/due.py: "from datetime import timedelta\n\n\ndef due(sent, days):\n    return sent + timedelta(days=days)\n"
  - branch: feature/pdf-export
    author: amara
    date: 2026-03-03 15:02 +0000
    message: Sketch the PDF layout
    files:
      billing/pdf.py: "PAGE = \"A4\"\nMARGIN_MM = 18\n"
  - author: tomas
    date: 2026-03-05 09:55 +0000
    message: Test totals with no lines
    files:
      tests/test_invoice.py: "from billing.invoice import total\n\n\ndef test_empty():\n    assert total([]) == 0\n"
  - branch: fix/vat-rounding
    author: tomas
    date: 2026-03-11 17:31 +0000
    message: Round VAT to two decimals
    files:
      billing/vat.py: "RATE = 0.25\n\n\ndef vat(amount):\n    return round(amount * RATE, 2)\n"
  - author: ingrid
    date: 2026-03-12 12:20 +0000
    message: Add credit notes
    files:
      billing/credit.py: "def credit(invoice):\n    return -invoice.total\n"
  - author: amara
    date: 2026-03-16 10:07 +0000
    message: Export invoices as CSV
    files:
      billing/export.py: "def row(invoice):\n    return [invoice.number, invoice.total]\n"
staged:
  docs/deploy.md: "# Deploying\n\nTag the release, then run the pipeline. To roll back, deploy the previous tag.\n"
unstaged:
  README.md: "# Tally\n\nInvoices and credit notes for small firms.\n"
  config/settings.toml: "currency = \"NOK\"\npayment_days = 30\n"
  billing/customers.py: "def display_name(customer):\n    return customer.name.strip()\n"
  billing/discounts.py: "def discounted(amount, percent):\n    return amount * (1 - percent / 100)\n"
