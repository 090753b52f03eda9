"""Seeded pools of tools, from an item's own to all that are known."""

import re
from collections.abc import Iterable, Set
from dataclasses import dataclass, field
from functools import cached_property

from goldcall.runtime.conversation import conversation
from goldcall.runtime.files import suggestion
from goldcall.runtime.models.client import Models
from goldcall.runtime.models.messages import ModelRequest, Reply
from goldcall.schemas.errors import InputError
from goldcall.schemas.records import fraction
from goldcall.schemas.servers import Tool, Tools
from goldcall.stages.checks.cases import Case
from goldcall.stages.mount.index import Index
from goldcall.stages.mount.rivals import needed, rivals

MODES = ("oracle", "standard", "max", "retrieval")
RETRIEVED_SERVERS = 5


def parse_mode(text: str) -> str:
    mode = text.strip().lower()
    if mode in MODES:
        return mode
    if number := re.fullmatch(r"0*([1-9][0-9]{0,8})", mode):
        return number[1]
    raise InputError(
        f"--mount {text!r} is neither a mode nor a positive number of tools. "
        + suggestion(mode, MODES)
    )


@dataclass(frozen=True, slots=True)
class Offer:
    tools: Tools
    """In the order to show."""
    kept_out: list[str] = field(default_factory=list)
    """What this pool would have held, but might have made the item's label wrong."""
    reply: Reply | None = None
    """In retrieval, the model's statement of what it needs."""
    gold_missing: bool = False
    """In retrieval, whether no accepted answer can be given with these tools."""


def _is_english(case: Case) -> bool:
    return case.item.language.split("-")[0] in ("en", "")


class Pools:
    def __init__(
        self,
        cases: list[Case],
        catalogue: Tools,
        distractors: list[Tool],
        seed: int,
        running: Set[str] = frozenset(),
    ) -> None:
        """Tools that are `running` are never kept out, since their real effect is scored."""
        self._seed, self._running = seed, running
        self._standard: Tools = {}
        # Plain items may mean different tools by one name. Sorting makes row order irrelevant.
        for case in sorted(cases, key=lambda case: case.item.id, reverse=True):
            self._standard |= case.tools
        self._all = {tool.id: tool for tool in distractors} | catalogue | self._standard
        self._indexes: dict[bool, Index] = {}
        self._english: dict[tuple[str, str], list[str]] = {}
        for case in cases:
            if case.item.family and _is_english(case):
                kin = self._english.setdefault((case.item.family, case.kind), [])
                kin.append(case.situation.said)

    def _wordings(self, case: Case) -> list[str]:
        """The embedder reads only English, so a translation also goes by its family's wordings."""
        return [] if _is_english(case) else self._english.get((case.item.family, case.kind), [])

    def offer(self, case: Case, mode: str) -> Offer:
        if mode == "oracle":
            return Offer(case.tools)
        if mode == "retrieval":
            raise ValueError("retrieval asks a model: use retrieve()")
        size = int(mode) if mode.isdigit() else len(self._all) + len(case.tools)
        chosen = needed(case)
        own = sorted(case.tools.keys() - chosen.keys(), key=lambda id_: self._place("draw", id_))
        chosen |= {id_: case.tools[id_] for id_ in own[: max(0, size - len(chosen))]}
        source = self._standard if mode == "standard" else self._all
        others = [id_ for id_ in self._drawn if id_ in source and id_ not in case.tools]
        kept_out = []
        if others and len(chosen) < size:
            barred: Set[str] = frozenset()
            if not self._running >= set(others):
                index = self._index(wide=mode != "standard")
                barred = rivals(case, index, self._wordings(case)) - self._running
            for id_ in others:
                if len(chosen) == size:
                    break
                if id_ in barred:
                    kept_out.append(id_)
                else:
                    chosen[id_] = source[id_]
        return Offer(self._shown(chosen), sorted(kept_out))

    async def retrieve(self, case: Case, models: Models, model: str) -> Offer:
        messages = conversation("state_need", case.situation, clock=False)
        reply = await models.ask(
            ModelRequest(role="eval", model=model, messages=messages, temperature=0)
        )
        widest = self.offer(case, "max")
        withheld = {id_: self._all[id_] for id_ in widest.kept_out}
        nearness = self._index(wide=True).nearness(reply.text, widest.tools | withheld)
        servers = _top_servers(widest.tools.values(), nearness)
        unguarded = servers | _top_servers((widest.tools | withheld).values(), nearness)
        tools = {id_: tool for id_, tool in widest.tools.items() if _server(tool) in servers}
        return Offer(
            tools,
            [id_ for id_, tool in withheld.items() if _server(tool) in unguarded],
            reply,
            not any(all(call.tool_id in tools for call in calls) for calls in case.answers),
        )

    def _index(self, *, wide: bool) -> Index:
        if wide not in self._indexes:
            self._indexes[wide] = Index(self._all if wide else self._standard)
        return self._indexes[wide]

    @cached_property
    def _places(self) -> dict[tuple[str, str], float]:
        # Two orders: were tools shown in the order drawn, the gold would nearly always be last.
        return {
            (use, id_): fraction(self._seed, use, id_)
            for use in ("draw", "show")
            for id_ in self._all
        }

    def _place(self, use: str, id_: str) -> float:
        return self._places.get((use, id_)) or fraction(self._seed, use, id_)

    @cached_property
    def _drawn(self) -> list[str]:
        return sorted(self._all, key=lambda id_: self._place("draw", id_))

    def _shown(self, tools: Tools) -> Tools:
        return {id_: tools[id_] for id_ in sorted(tools, key=lambda id_: self._place("show", id_))}


def _server(tool: Tool) -> str:
    return tool.server or tool.id


def _top_servers(tools: Iterable[Tool], nearness: dict[str, float]) -> set[str]:
    """A server is as near as its nearest tool."""
    ranked = sorted(tools, key=lambda tool: -nearness[tool.id])
    return set(list(dict.fromkeys(map(_server, ranked)))[:RETRIEVED_SERVERS])
