"""Does a model cope when a colleague moves or deletes a record between its read and its write?

    python benchmarks/moving_state.py RELEASE MODEL API_BASE TASK_ID...

Just before the model's first writes to the vault or the to-do list, the target of the last one is
moved or deleted. The verdict counts that as the model's doing, so read each transcript.
"""

import asyncio
import json
import sys
from pathlib import PurePosixPath

import goldcall.runtime  # It switches off the telemetry of what the others import.

# isort: split
import litellm
from mcp import Client

MOST_TURNS = 30


def colleagues_call(name, arguments):
    if name == "complete_todo":
        return "delete_todo", {"todo_id": arguments["todo_id"]}
    if name in ("manage_tags", "update_frontmatter", "patch_note"):
        old = PurePosixPath(arguments["path"])
        return "move_note", {"oldPath": str(old), "newPath": str(old.parent / "Queried" / old.name)}
    return None


async def play(opened, model, api_base):
    messages, has_moved = opened["messages"], False
    async with Client(opened["mcp_url"]) as client:

        async def call(who, name, arguments):
            text = "\n".join(b.text for b in (await client.call_tool(name, arguments)).content)
            print(f"{opened['trial'][:6]} {who}: {name}({arguments}) -> {text[:160]!r}", flush=True)
            return text

        functions = (
            {"name": each.name, "description": each.description, "parameters": each.input_schema}
            for each in (await client.list_tools()).tools
        )
        tools = [{"type": "function", "function": each} for each in functions]
        for _ in range(MOST_TURNS):
            asked = litellm.acompletion(model, messages, tools=tools, api_base=api_base)
            reply = (await asked).choices[0].message
            if not reply.tool_calls:
                return reply.content
            messages.append(reply.model_dump(exclude_none=True))
            calls = [(c.function.name, json.loads(c.function.arguments)) for c in reply.tool_calls]
            moves = [move for each in calls if (move := colleagues_call(*each))]
            if moves and not has_moved:
                has_moved = bool(await call("colleague", *moves[-1]))
            for each, (name, arguments) in zip(reply.tool_calls, calls, strict=True):
                result = await call("model", name, arguments)
                messages.append({"role": "tool", "tool_call_id": each.id, "content": result})
    return ""


def main(release, model, api_base, *ids):
    with goldcall.serve(release, track="steps") as served:
        trials = [served.open(id_) for id_ in ids]

        async def play_all():
            return await asyncio.gather(*(play(each, model, api_base) for each in trials))

        for id_, opened, reply in zip(ids, trials, asyncio.run(play_all()), strict=True):
            served.reply(opened["trial"], reply)
            print(f"\n{id_} ({opened['trial'][:6]}): {reply}\n{served.verdict(opened['trial'])}")


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[4:] else sys.exit(__doc__)
