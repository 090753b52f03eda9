# Short, and taught by example: a small model reads slowly and follows rules badly.
- system: Write the one sentence that a user sends to an assistant to get the task done. Keep each detail exactly. Add nothing.
- user: |
    Task: see the forecast for a city
    city: Porto; days: 3
    Tone: short
- assistant: '{"request": "What''s the forecast for Porto over 3 days?"}'
- user: |
    Task: rename a playlist
    playlist: "music/gym.m3u"; to: "Run club mix"
    Tone: polite
- assistant: '{"request": "Could you rename the playlist ''music/gym.m3u'' to ''Run club mix'', please?"}'
- user: |
    Task: order a taxi
    Tone: direct
- assistant: '{"request": "Order me a taxi."}'
- user: |
    {% for goal in brief.goals %}
    {{ "Task" if loop.first else "And" }}: {{ goal }}
    {% if brief.facts and brief.facts[loop.index0] %}
    {% for label, value in brief.facts[loop.index0] %}{{ label }}: {{ value | json if value.count(" ") > 1 or "/" in value else value }}{{ "; " if not loop.last }}{% endfor %}

    {% endif %}
    {% endfor %}
    Tone: {{ voice }}
