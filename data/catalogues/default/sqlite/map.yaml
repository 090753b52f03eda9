format_version: 1
extend: true
vocabulary: database table
tools:
  read_query:
    boundary: It runs one SELECT. It changes and sends nothing.
    look_alikes: [describe_table, write_query]
    trigger:
      - intent: size a market
        goal: know how many customers we have in a city
        cues: [how many|number of|count, customers]
        vocabulary: based located total
        facts: [city]
        rows: [[Bergen], [Oslo], [Trondheim]]
        arguments: {query: "SELECT COUNT(*) FROM customers WHERE city = '$1'"}
      - intent: quote a price
        goal: know the price of a product
        cues: [price|cost]
        vocabulary: much
        facts: [product]
        rows: [[Huila Washed], [Sidamo Natural], [House Espresso], [Kivu Peaberry]]
        arguments: {query: "SELECT price FROM products WHERE name = '$1'"}
        also:
          - [read_query, {query: "SELECT name, price FROM products WHERE name = '$1'"}]
          - [read_query, {query: "SELECT * FROM products WHERE name = '$1'"}]
      - intent: follow up on orders
        goal: know how many orders have a status
        cues: [how many|number of|count, orders]
        vocabulary: total been marked
        facts: [status]
        rows: [[shipped], [pending], [cancelled]]
        arguments: {query: "SELECT COUNT(*) FROM orders WHERE status = '$1'"}
      - intent: report on a month
        goal: know how many orders were placed in a month
        timed: true
        cues: [how many|number of|count, orders]
        vocabulary: total during
        facts: [month]
        rows: [[January 2026, 2026-01], [February 2026, 2026-02]]
        arguments: {query: "SELECT COUNT(*) FROM orders WHERE ordered_on LIKE '$2%'"}
    no_tool:
      - goal: know the difference between an inner join and a left join in SQL
        cues: [difference|differ, inner, left]
        vocabulary: explain
    other_tool:
      - goal: set the stock of a product to a number
        neighbour: write_query
        cues: [set|update|change, stock]
        vocabulary: level units
        facts: [product, to]
        rows: [[Huila Washed, 40], [House Espresso, 75]]
        arguments: {query: "UPDATE products SET stock = $2 WHERE name = '$1'"}
    beyond_capability:
      - goal: phone a customer
        cues: [phone|ring]
        vocabulary: make call
        facts: [customer]
        rows: [[Fjord Kaffe], [Kaia Bakeri]]
  write_query:
    boundary: It inserts, updates or deletes rows. It keeps no history and reaches nothing outside.
    look_alikes: [read_query, create_table]
    trigger:
      - intent: keep orders up to date
        goal: set the status of an order
        cues: [set|update|change|mark, order]
        vocabulary: id number
        facts: [order id, to]
        rows: [[1017, shipped], [1019, cancelled], [1020, shipped]]
        arguments: {query: "UPDATE orders SET status = '$2' WHERE id = $1"}
    beyond_capability:
      - goal: restart the machine that hosts the database
        cues: [restart|reboot]
        vocabulary: server
    missing_info:
      - goal: change the price of a product
        missing: query
        cues: [change|update|adjust, price]
        facts: [product]
        rows: [[Huila Washed], [Sidamo Natural], [House Espresso]]
  create_table:
    boundary: It creates a table from a full definition.
    look_alikes: [write_query]
    no_tool:
      - goal: know what a foreign key is
        cues: [foreign key]
        vocabulary: explain mean SQL
  list_tables:
    boundary: It names the tables, and says nothing of their columns.
    look_alikes: [describe_table]
    trigger:
      - intent: get to know the data
        goal: see all the tables that the database has
        combines: true
        cues: [tables, all|which|what]
        vocabulary: exist contain names
        also:
          - [read_query, {query: "SELECT name FROM sqlite_master WHERE type = 'table'"}]
  describe_table:
    boundary: It gives one table's columns and types, and none of its rows.
    look_alikes: [list_tables, read_query]
    trigger:
      - intent: prepare a query
        goal: see the column types of a table
        combines: true
        cues: [column, type]
        vocabulary: data
        facts: [table]
        rows: [[suppliers], [order_items], [products], [orders]]
        arguments: {table_name: $1}
        also:
          - [read_query, {query: "SELECT * FROM pragma_table_info('$1')"}]
  append_insight:
    boundary: It adds a line to a memo, and analyses nothing.
    trigger:
      - intent: keep a finding
        goal: add a finding to the memo
        cues: [add|append|put|record, memo]
        vocabulary: following note insight
        facts: [finding]
        rows: [[Espresso outsells filter coffee], [Most orders come from Oslo], [Decaf sales are falling]]
        arguments: {insight: $1}
