# A cinema's ticketing system. Its authors are invented.
commits:
- author: ingrid
  date: 2026-02-10 09:40 +0000
  message: Describe the architecture
  files:
    .claude/architecture.md: |
      # Cinema ticketing
      <!-- excalidraw-architect: knowledge-graph v1 -->
      <!-- direction: LR -->

      ## Services
      - gateway: API Gateway [type: nginx] [domain: edge] [owner: @platform]
      - listings: Film Listings [type: service] [domain: sales] [owner: @web]
      - bookings: Bookings [type: service] [domain: sales] [owner: @web]
      - payments: Payments [type: service] [domain: money] [owner: @finance] [tags: pci]
      - ledger: Ledger [type: postgresql] [domain: money] [owner: @finance]
      - seats: Seat Cache [type: redis] [domain: sales]
      - kiosk: Old Kiosk [type: service]

      ## Dependencies
      - gateway -> listings : "REST"
      - gateway -> bookings : "REST"
      - bookings -> payments : "charge"
      - bookings -> seats : "hold"
      - listings -> seats : "read"
      - payments -> ledger : "SQL"

      ## Domains
      - edge — Edge
      - sales — Sales
      - money — Money
    src/bookings/__init__.py: |
      import listings
      import payments
    src/listings/__init__.py: |
      SCREENS = 6
    src/payments/__init__.py: |
      CURRENCY = "EUR"
- author: tomas
  date: 2026-03-12 15:05 +0000
  message: Send tickets by mail
  files:
    .claude/architecture.md: |
      # Cinema ticketing
      <!-- excalidraw-architect: knowledge-graph v1 -->
      <!-- direction: LR -->

      ## Services
      - gateway: API Gateway [type: nginx] [domain: edge] [owner: @platform]
      - listings: Film Listings [type: service] [domain: sales] [owner: @web]
      - bookings: Bookings [type: service] [domain: sales] [owner: @web]
      - payments: Payments [type: service] [domain: money] [owner: @finance] [tags: pci]
      - ledger: Ledger [type: postgresql] [domain: money] [owner: @finance]
      - seats: Seat Cache [type: redis] [domain: sales]
      - kiosk: Old Kiosk [type: service]
      - mailer: Ticket Mailer [type: service] [domain: sales] [owner: @web]

      ## Dependencies
      - gateway -> listings : "REST"
      - gateway -> bookings : "REST"
      - bookings -> payments : "charge"
      - bookings -> seats : "hold"
      - listings -> seats : "read"
      - payments -> ledger : "SQL"
      - bookings -> mailer : "send tickets"

      ## Domains
      - edge — Edge
      - sales — Sales
      - money — Money
