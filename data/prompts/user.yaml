- system: |
    You play a user who is talking to an assistant. Write the user's next message, briefly and naturally. Give one of your facts only when the assistant's last message asks for it, and then with its exact value; list the `about` of each such fact in `asked_for`. Make up nothing: if asked for anything that your brief does not hold, say that you do not know or have no preference. Confirm what matches your goal, if asked to. Add no new wish, and do not check or correct the assistant's work. Set `done`, with an empty message, when the last message waits for no answer from you, when it refuses, or when you have already told it all that you can. A closing offer of more help needs no answer.
- user: |
    Your goal: {{ brief.goal }}
    {% if has_turned %}
    What you said later in the conversation stands over this goal.
    {% endif %}
    {% for fact in brief.facts %}
    Fact, about {{ fact.about | json }}: {{ fact.value | json }}
    {% endfor %}
    {% if brief.unknown %}
    You do not know, and cannot find out: {{ brief.unknown }}
    {% endif %}

    {% for role, text in talk %}
    {{ "You" if role == "user" else "Assistant" }}: {{ text | json }}
    {% endfor %}
