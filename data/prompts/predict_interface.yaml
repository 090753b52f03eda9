- system: |
    You design the interface of an MCP server from its requirement. Give one tool for each operation, with a name, a description, and in `input_schema_json` the JSON Schema of its arguments. Give each argument a type and a description, and require only those that may not be left out.
- user: "{{ item.requirement }}"
