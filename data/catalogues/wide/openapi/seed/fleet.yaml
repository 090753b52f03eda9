openapi: 3.0.3
info:
  title: Island Ferries fleet
  version: 1.1.2
servers:
- url: https://api.ferries.example/fleet
paths:
  /vessels:
    get:
      operationId: listVessels
      summary: List the vessels
      tags:
      - vessels
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: array
                items:
                  $ref: '#/components/schemas/Vessel'
  /vessels/{id}/inspections:
    get:
      operationId: listInspections
      summary: List the inspections of a vessel
      tags:
      - inspections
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
                type: array
                items:
                  $ref: '#/components/schemas/Inspection'
    post:
      operationId: addInspection
      summary: Record an inspection
      tags:
      - inspections
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Inspection'
      responses:
        '201':
          description: Done
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Inspection'
components:
  schemas:
    Vessel:
      type: object
      required:
      - name
      properties:
        name:
          type: string
        seats:
          type: integer
        carSpaces:
          type: integer
    Inspection:
      type: object
      required:
      - date
      properties:
        date:
          type: string
          format: date
        passed:
          type: boolean
        notes:
          type: string
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
