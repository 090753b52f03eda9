"""Items as BFCL's question and answer files."""

from collections import Counter, defaultdict
from pathlib import Path

from goldcall.runtime.agent import Turn
from goldcall.runtime.outputs import write_files
from goldcall.schemas.records import Json
from goldcall.stages.checks.bfcl_form import expected_calls, parameters_of, plain_schema
from goldcall.stages.checks.bfcl_rules import grade_as_bfcl
from goldcall.stages.checks.cases import Case
from goldcall.stages.formats.bfcl.layout import ANSWERS, ID, KINDS, json_lines

_PYTHON_TYPES = {"object": "dict", "number": "float"}
_LOSSES = {
    "alternatives": "have right alternatives that BFCL will fail: it has one list of tools per "
    "answer, and cannot tie one argument's value to another's",
    "missing_info": "ask for a missing fact, and become irrelevance: BFCL passes an empty reply "
    "there, and fails a lookup",
    "renamed": "mount tools that share a name, which are written as SERVER_TOOL",
    "undescribed": "call a tool that nothing describes, so its function is made from the gold",
    "untyped": "have an argument that no BFCL type fits, which is written as `any`",
    "unpassable": "came with accepted values that fail their own gold",
}


def export_bfcl(cases: list[Case], out: Path) -> list[str]:
    groups: defaultdict[str, list[Case]] = defaultdict(list)
    for case in cases:
        groups[_category(case)].append(case)
    losses: defaultdict[str, list[str]] = defaultdict(list)
    files: dict[Path, list[Json]] = defaultdict(list)
    for category, group in groups.items():
        name = f"BFCL_v4_{category}.json"
        for id_, case in _numbered(group, category):
            functions, truth, lost = _written(case)
            question = {"id": id_, "question": [case.messages], "function": functions}
            files[out / name].append({**question, "goldcall_id": case.item.id})
            if truth:
                files[out / ANSWERS / name].append({"id": id_, "ground_truth": truth})
            for loss in lost:
                losses[loss].append(case.item.id)
    write_files({path: json_lines(rows) for path, rows in files.items()})
    notes = [
        f"{len(ids)} of {len(cases)} items (such as {ids[0]}) {_LOSSES[loss]}."
        for loss, ids in losses.items()
    ]
    if stale := sorted(path.name for path in out.glob("BFCL_v4_*.json") if path not in files):
        notes.append(f"{out} also holds {', '.join(stale)}, which this export did not write.")
    return notes


def _category(case: Case) -> str:
    """By shape, not kind: for `simple`, BFCL's checker reads only the first function."""
    calls, domain = len(case.gold), case.item.domain
    many = len({*case.tools, *(call.tool_id for call in case.gold)}) > 1
    if not calls:
        shapes = ["live_relevance" if case.wants_call else "irrelevance"]
    elif calls == 1:
        shapes = ["multiple"] if many else ["simple_python", "multiple"]
    else:
        shapes = ["parallel_multiple", "parallel"] if many else ["parallel", "parallel_multiple"]
    is_imported = domain != "simple" and KINDS.get(domain) in map(KINDS.get, shapes)
    return domain if is_imported else shapes[0]


def _numbered(cases: list[Case], category: str) -> list[tuple[str, Case]]:
    """BFCL takes the category and the order from the id."""
    matches = [ID.fullmatch(case.item.id) for case in cases]
    numbers = [int(match["number"]) for match in matches if match and match["category"] == category]
    if len(numbers) < len(cases):
        return [(f"{category}_{number}", case) for number, case in enumerate(cases)]
    ordered = sorted(zip(numbers, cases, strict=True), key=lambda pair: pair[0])
    return [(case.item.id, case) for _, case in ordered]


def _written(case: Case) -> tuple[list[Json], list[Json], list[str]]:
    expected = expected_calls(case)
    schemas = {call.tool_id: plain_schema(call.schema) for call in expected}
    owners = {call.tool_id: (call.server, call.tool) for call in case.gold}
    owners = {id_: (tool.server, tool.name) for id_, tool in case.tools.items()} | owners
    uses = Counter(name for _, name in owners.values())
    names: dict[str, str] = {}
    functions = []
    for id_, (server, name) in owners.items():
        if uses[name] > 1:
            name = f"{server}_{name}"
            while name in uses or name in names.values():
                name += "_"
        names[id_], tool = name, case.tools.get(id_)
        parameters = {"type": "dict", "properties": {}, "required": []}
        parameters |= _pythonic(schemas.get(id_) or parameters_of(tool)) | {"type": "dict"}
        description = tool.description if tool else ""
        functions.append({"name": name, "description": description, "parameters": parameters})
    turns = (Turn([call.bare() for call in answer], [], "") for answer in case.answers)
    passes = [grade_as_bfcl(case, turn).outcome == "pass" for turn in turns]
    lost = {
        "alternatives": not all(passes[1:]),
        "missing_info": case.kind == "missing_info",
        "renamed": len(uses) < len(owners),
        "undescribed": len(owners) > len(case.tools),
        "untyped": any(
            "type" not in schemas[call.tool_id]["properties"][name] and value is not None
            for call in case.gold
            if call.accepted is None
            for name, value in call.arguments.items()
        ),
        "unpassable": bool(case.gold) and not passes[0],
    }
    truth = [{names[call.tool_id]: call.accepted} for call in expected]
    return functions, truth, [loss for loss, found in lost.items() if found]


def _pythonic(schema: Json) -> Json:
    name = schema.get("type", "any")
    written = {**schema, "type": _PYTHON_TYPES.get(name, name)}
    if "items" in schema:
        written["items"] = _pythonic(schema["items"])
    if "properties" in schema:
        # BFCL's model handlers append to a description without looking for one.
        members = schema["properties"].items()
        written["properties"] = {key: {"description": ""} | _pythonic(s) for key, s in members}
    return written
