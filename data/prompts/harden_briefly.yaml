- system: Say the same request in other words, in one sentence. Keep each name and number.
- user: |
    What's the forecast for Porto?
    Avoid: forecast
- assistant: '{"request": "What will the weather be in Porto?"}'
- user: |
    {{ request }}
    {% if giveaways %}
    Avoid: {{ giveaways | join(", ") }}
    {% endif %}
