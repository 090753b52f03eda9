format_version: 1
tools:
  connection_status: {}
  book_status: {}
  list_accounts: {}
  get_ledger: {}
  run_query:
    arguments: {bql: "SELECT payee, sum(position) WHERE account = 'Expenses:Dining' GROUP BY payee"}
  balances: {arguments: {account_filter: Expenses}}
  assess_book: {}
  history: {arguments: {limit: 5}}
  generate_report: {arguments: {format: html, as_of: "2026-02-28"}}
  stage_receipt: {arguments: &receipt {file_path: "${workspace}/receipts/quill-books.png"}}
  propose_receipt_transaction:
    after: [[stage_receipt, *receipt]]
    arguments: {receipt_sha256: "${1.receipt.sha256}", receipt_key: "${1.receipt.key}", date: "2026-03-17", date_confidence: 0.95, merchant: Quill Books, merchant_confidence: 0.95, total: "18.50", total_confidence: 0.95, currency: EUR, currency_confidence: 0.95, expense_account: "Expenses:Books", paid_from_account: "Assets:Checking"}
  propose_transactions:
    arguments: &statement {content: "Date,Description,Amount\n2026-03-16,Greenway Market,-42.10\n2026-03-17,City Transit,-3.20\n", account: "Assets:Checking", currency: EUR}
  commit_proposal:
    after: [[propose_transactions, *statement]]
    arguments: {proposal_id: "${1.proposal_id}"}
  open_accounts: {arguments: {beancount_text: "2026-03-18 open Expenses:Health"}}
  add_transactions:
    arguments: {beancount_text: "2026-03-18 * \"Saffron House\" \"Lunch\"\n  Expenses:Dining  14.50 EUR\n  Assets:Checking\n"}
  add_directives:
    arguments: {beancount_text: 2026-03-18 price GBP 1.17 EUR, message: Add the pound rate}
  revert:
    after: [[history, {limit: 1}]]
    arguments: {commit: "${1~([0-9a-f]+)}"}
  create_book: {skip: the seed already has a book}
  connect_book: {skip: needs a key and the network}
  start_device_authorization: {skip: needs the network}
  await_device_approval: {skip: needs the network}
  disconnect_book: {skip: needs a hosted book}
