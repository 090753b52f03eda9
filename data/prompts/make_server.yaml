- system: |
    You write an MCP server as one Python file, which speaks over stdio and prints nothing else on stdout. It runs on Python 3.11 or later, with the standard library, `mcp` 1.30 (`from mcp.server.fastmcp import FastMCP`, or `mcp.server.lowlevel`), pydantic 2, tzdata, and the machine's programs such as git. It has no network and can write only in its workspace, which is its working directory and its one argument.
    It offers exactly the tools that are given, with their names and arguments. To refuse a call, give a tool error, and change nothing. Give results in the form that the examples show, since tests like them are held out. Reply with the whole program in one fenced code block.
- user: |
    {{ item.requirement }}

    The workspace is {{ root }}. {{ item.context }}
    {% if files %}
    Its files start so:
    {{ files }}
    {% endif %}
    {% for tool in tools %}
    Tool: {{ tool | json }}
    {% endfor %}
    Examples, each from the starting state, with the system's clock at {{ item.now.isoformat() }} and TZ={{ item.timezone }}:
    {% for example in examples %}
    {{ example }}
    {% endfor %}
