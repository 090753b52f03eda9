"""The tool that is called must do what the request says, and fit its words as well as any."""

import re
from collections.abc import Iterator

from sqlglot import exp

from goldcall.runtime.json_schema import child
from goldcall.runtime.servers.observers import is_write
from goldcall.schemas.items import Call, Fault
from goldcall.schemas.servers import Tool
from goldcall.stages.checks import sql
from goldcall.stages.checks.arguments import schema_of
from goldcall.stages.checks.reading import Reading, warning
from goldcall.stages.checks.senses import name_topics, named_in, tool_actions, tool_topics, topics

_SQL_ACTIONS = {
    exp.Insert: {"create"},
    exp.Create: {"create"},
    exp.Update: {"change", "move"},
    exp.Delete: {"delete"},
    exp.Drop: {"delete"},
    exp.Alter: {"create", "change", "delete", "move"},
}
# "Add a line" and "remove that word" are changes too, and "put it in there" is a move.
_ALSO_DOES = {"change": {"create", "delete"}, "move": {"create", "change"}}
_RULED_OUT = re.compile(
    r"(?i)(?:\b(?:not the|no|no need to|rather than|instead of|without"
    r"|do(?:n.t| not) (?:need|want))\b"
    r"|不用|不要|不需要|无需)[^,.?!;，。？]*"
)


def actions_of(call: Call, tool: Tool) -> frozenset[str]:
    """The changes that the call makes. Empty for a read, and for a tool of unknown words."""
    trees = [tree for value in call.arguments.values() if (tree := sql.parse_sql(value))]
    if trees:
        return frozenset(name for tree in trees for name in _SQL_ACTIONS.get(type(tree), ()))
    return tool_actions(tool)


def fit(asked: frozenset[str], tool: Tool, rival: Tool) -> int:
    """The request's words that speak for the tool and not the rival. A name's count twice."""
    named = (asked & name_topics(tool)) - name_topics(rival)
    return len(named) + len((asked & tool_topics(tool)) - tool_topics(rival))


def check_choice(reading: Reading) -> Iterator[Fault]:
    yield from _deeds(reading)
    called = [reading.tools[call.tool_id] for call in reading.calls]
    # Any query is about a table.
    asked = topics(_RULED_OUT.sub(" ", reading.rest)) - topics(
        "table" if reading.grounds.queries else ""
    )
    for index, (call, tool) in enumerate(zip(reading.calls, called, strict=True)):
        others = [each for each in called if each != tool]
        # What another call answers says nothing about this one.
        own = asked - (frozenset().union(*map(tool_topics, others)) - tool_topics(tool))
        own |= _topics_beside(index, reading) | topics(_sorts_of_paths(index, reading))
        for rival in reading.mounted:
            if rival not in called and _could_stand_in(rival, index, reading):
                ours, theirs = fit(own, tool, rival), fit(own, rival, tool)
                # One word more proves little where some words speak for the tool too.
                if theirs > ours + bool(ours):
                    yield warning(f"{rival.name} fits the request's words better than {call.tool}")


def _topics_beside(index: int, reading: Reading) -> frozenset[str]:
    """Those of a question that names the call's values, whatever other call it may be about."""
    spans = [span for each in reading.grounds.sources if each.call == index for span in each.spans]
    questions = re.finditer(
        r"(?i)(?:^|(?<=[.?!] ))(?:when|who|how)\b(?:(?!, and )[^.?!])*", reading.rest
    )
    return topics(
        " ".join(q[0] for q in questions if any(q.start() <= a < q.end() for a, _ in spans))
    )


def _sorts_of_paths(index: int, reading: Reading) -> str:
    """A path shows by its ending whether it is a file's."""
    leaves = [each.leaf for each in reading.grounds.sources if each.call == index and each.spans]
    paths = [str(leaf.value) for leaf in leaves if "path" in leaf.name_words]
    return " ".join("file" if re.search(r"\.\w{1,5}$", path) else "directory" for path in paths)


def _could_stand_in(rival: Tool, index: int, reading: Reading) -> bool:
    call = reading.calls[index]
    tool = reading.tools[call.tool_id]
    ours, theirs = actions_of(call, tool), tool_actions(rival)
    if not (ours & theirs if ours or theirs else is_write(tool) == is_write(rival)):
        return False
    stated = [each for each in reading.grounds.sources if each.call == index and each.spans]
    given = len({each.leaf.place[0] for each in stated})
    trees = [tree for each in stated if (tree := sql.parse_sql(each.leaf.value))]
    entries = [child(child(schema_of(rival), name), 0).get("properties") for name in rival.required]
    facts = len({each.leaf.name for each in stated})
    if any(entry and (len(entry) < facts or len(entry) > facts + 1) for entry in entries):
        # Its entries are made of other facts than the request gives.
        return False
    if any(sql.literals(tree) or tree.find(exp.Join, exp.AggFunc) for tree in trees):
        return False
    fixed = {name for name in call.arguments if all(s.leaf.place[0] != name for s in stated)}
    texts = {each.leaf.place[0] for each in stated if isinstance(each.leaf.value, str)}
    types = [child(schema_of(rival), name).get("type") for name in rival.parameters.keys() - fixed]
    has_room = len(types) >= given and len(texts) <= sum(
        each not in ("integer", "number", "boolean") for each in types
    )
    # A path may be the root, which the context gives.
    needs = len(set(rival.required) - fixed - {"path"})
    return has_room and (bool(theirs) or needs <= given)


def _deeds(reading: Reading) -> Iterator[Fault]:
    made = [(call, actions_of(call, reading.tools[call.tool_id])) for call in reading.calls]
    is_unknown = any(not actions and is_write(reading.tools[c.tool_id]) for c, actions in made)
    done = frozenset().union(*(actions for _, actions in made))
    done |= {other for action in done for other in _ALSO_DOES.get(action, ())}
    possible = frozenset().union(*map(tool_actions, reading.mounted))
    for clause in [] if is_unknown else reading.clauses:
        if clause.actions & possible and not clause.actions & done:
            yield warning(f"no call does what {reading.quote(clause.span)} asks")
    told = frozenset().union(*(clause.actions for clause in reading.clauses))
    said = told | named_in("actions", reading.rest)
    only_asks = not told and any(clause.is_read for clause in reading.clauses)
    for call, actions in made:
        has_switch = any(value is True for value in call.arguments.values())
        if (
            actions
            and only_asks
            and not (has_switch or reading.start or actions & said - {"create"})
        ):
            yield warning(f"{call.tool} changes something, and the request only asks to be told")
