- system: |
    {% if system is none %}
    Make all the tool calls that the request needs, at once. If no tool fits, or none is needed, or a fact is missing, answer in words.
    {% else %}
    {{ system }}
    {% endif %}
    {% if now %}
    It is {{ now }}.
    {% endif %}
    {{ situation.context }}
- user: "{{ situation.request }}"
