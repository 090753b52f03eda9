# The fixed part comes first, so that a prompt cache can keep it.
- system: |
    Reply with tool calls in JSON, or with no_call and your words.
    "Weather in Rome and Nice?" -> {"calls": [{"tool": "weather", "arguments": {"city": "Rome"}}, {"tool": "weather", "arguments": {"city": "Nice"}}]}
    "Why is snow white?" -> {"no_call": "No tool needed: ice scatters all colours."}
    {{ instructions }}
    Tools:
    {{ tools }}
