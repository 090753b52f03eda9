openapi: 3.0.3
info:
  title: Island Ferries bookings
  version: 2.4.0
servers:
- url: https://api.ferries.example/bookings
paths:
  /sailings:
    get:
      operationId: listSailings
      summary: List the sailings of a day
      tags:
      - sailings
      parameters:
      - name: date
        in: query
        required: false
        schema:
          type: string
      - name: port
        in: query
        required: false
        schema:
          type: string
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: array
                items:
                  $ref: '#/components/schemas/Sailing'
  /sailings/{id}:
    get:
      operationId: getSailing
      summary: Show one sailing
      tags:
      - sailings
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Sailing'
  /bookings:
    post:
      operationId: createBooking
      summary: Book a crossing
      tags:
      - bookings
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Booking'
      responses:
        '201':
          description: Done
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Booking'
  /bookings/{id}:
    get:
      operationId: getBooking
      summary: Show a booking
      tags:
      - bookings
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Booking'
    delete:
      operationId: cancelBooking
      summary: Cancel a booking
      tags:
      - bookings
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '204':
          description: Done
components:
  schemas:
    Sailing:
      type: object
      required:
      - id
      properties:
        id:
          type: string
        departs:
          type: string
          format: date-time
        port:
          type: string
        seatsLeft:
          type: integer
    Passenger:
      type: object
      required:
      - name
      properties:
        name:
          type: string
        fare:
          type: string
          enum:
          - adult
          - child
          - resident
    Vehicle:
      type: object
      required:
      - plate
      properties:
        plate:
          type: string
        lengthMetres:
          type: number
    Booking:
      type: object
      required:
      - sailingId
      properties:
        sailingId:
          type: string
        passengers:
          type: array
          items:
            $ref: '#/components/schemas/Passenger'
        vehicle:
          $ref: '#/components/schemas/Vehicle'
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
