"""Plan: lay the accepted items on the grid, and aim the next round at its gaps."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from functools import cache, partial
from heapq import heapify, heapreplace
from itertools import groupby
from math import ceil, sqrt
from typing import Generic, NamedTuple, TypeVar

from goldcall.schemas.config import Config
from goldcall.schemas.items import Item, Kind, Reject
from goldcall.schemas.records import fraction
from goldcall.schemas.reports import TrackState
from goldcall.schemas.scenarios import FROM_FILE, Cell, Scenario, ServerMap
from goldcall.schemas.servers import CrawledServer, Tool, Tools
from goldcall.stages.checks.drift import renamed_tools
from goldcall.stages.map import has_gold

REQUESTS_TO_AVOID = 5
PAIRED = (Kind.SINGLE, Kind.MULTIPLE)
FROM_TRIGGERS = (*PAIRED, Kind.PARALLEL, Kind.PARALLEL_MULTIPLE)
TRIES_TO_COVER = 4
"""The candidates that a tool with no gold call gets ahead of the tools that have one."""
MOST_SPARES = 0.03
"""Of the target, in one round."""
_NOT_DUE = (TRIES_TO_COVER, 0)

Key = TypeVar("Key", bound=Hashable)
Member = TypeVar("Member")


class _Option(NamedTuple):
    """A scenario, with the hashes that would otherwise be taken at each comparison."""

    scenario: Scenario
    id: str
    chance: float
    answer: str
    """The tool of its gold call, if it has one."""

    @classmethod
    def of(cls, scenario: Scenario, seed: int) -> "_Option":
        answer = scenario.answer_tool_id if has_gold(scenario) else ""
        return cls(scenario, id_ := scenario.id, fraction(seed, id_), answer)


class _Least(Generic[Member]):
    """`min`, taken again and again as loads grow. No load may ever shrink."""

    def __init__(
        self, members: Iterable[Member], load: Callable[[Member], tuple[float, ...]]
    ) -> None:
        self._load = load
        self._heap = [(load(member), place, member) for place, member in enumerate(members)]
        heapify(self._heap)

    def get(self) -> Member:
        while True:
            known, place, member = self._heap[0]
            if (load := self._load(member)) == known:
                return member
            heapreplace(self._heap, (load, place, member))


def _neediest(weights: Mapping[Key, float], counts: Mapping[Key, float]) -> Key:
    """Sainte-Laguë's rule, which keeps small builds close to the weights too."""
    wanted = [key for key, weight in weights.items() if weight]
    return min(wanted, key=lambda key: (counts.get(key, 0) + 0.5) / weights[key])


def is_turn_to_call(weights: Mapping[Kind, float], calling: int, others: int) -> bool:
    """Whether the kinds with a call, taken together, are neediest."""
    sides = {s: sum(weights[k] for k in weights if k.wants_call is s) for s in (True, False)}
    return _neediest(sides, {True: calling, False: others})


def _shortfall(weights: Mapping[Key, float], total: int, made: list[Key]) -> Counter[Key]:
    quota: Counter[Key] = Counter()
    for _ in range(total):
        quota[_neediest(weights, quota)] += 1
    return quota - Counter(made)


def _load(tried: list[Key], made: list[Key]) -> Counter[Key]:
    """Items made, plus a penalty that moves effort away from what fails three times in four."""
    load = Counter(made)
    for key, tries in Counter(tried).items():
        load[key] += max(0, tries - 4 * load[key] - 1)
    return load


def _settings(tools: list[Tool]) -> set[str]:
    """A parameter that all of a server's tools require, such as its path, is no choice."""
    return set.intersection(*(set(tool.required) for tool in tools)) if tools[2:] else set()


class Grid:
    def __init__(
        self,
        maps: list[ServerMap],
        start: TrackState,
        servers: list[CrawledServer],
        config: Config,
        target: int,
        *,
        has_judge: bool,
        only: Collection[str] | None = None,
        weights: Mapping[str, float] | None = None,
    ) -> None:
        """Aims at `target` items, on the tools in `only` or on all. `start` grows meanwhile."""
        weights = weights or {each.server: 1 for each in maps}
        lightest = min(weights.values(), default=1)
        self._weights = {name: weight / lightest for name, weight in weights.items()}
        self._is_for_new_tools = only is not None
        self.items: list[Item] = start.items
        self._config, self._target = config, target
        self._tools = {tool.id: tool for server in servers for tool in server.tools}
        self._tried: list[Cell] = []
        self._asked, self._had = 0, sum(not item.translation_of for item in start.items)
        # A cell that an earlier build finished would only give the same candidate again.
        finished = [r for r in start.rejects if not r.is_parked and r.stage != "harden"]
        drafts: list[Item | Reject] = [*start.items, *finished]
        self._earlier = [each for each in drafts if not each.translation_of]
        # Translations and twins are free writing, which only a judge can pass.
        self._languages = config.items_per_original if has_judge else 1
        self._pair_share = config.pair_share if has_judge else 0
        # A map file would only make again the item that nobody could vouch for.
        lapsed = {
            r.scenario_id
            for r in start.rejects
            if (r.stage, r.reason) == ("rebuild", "needs_review") and not has_judge
        }
        self._maps = {each.server: each for each in maps}
        self._settings = {server.name: _settings(server.tools) for server in servers}
        self._options: dict[Kind, list[_Option]] = {kind: [] for kind in Kind}
        self._combinable: dict[str, list[_Option]] = {}
        for server_map in maps:
            options = [_Option.of(each, config.seed) for each in server_map.scenarios]
            self._combinable[server_map.server] = [o for o in options if self._combines(o.scenario)]
            for option in options:
                scenario = option.scenario
                wanted = only is None or f"{scenario.server}/{scenario.tool}" in only
                if not wanted or option.id in lapsed:
                    continue
                for kind in self._kinds(scenario, server_map):
                    # Only a judge could pass a lookup, or a negative that a model thought up.
                    is_plain = kind.wants_call or scenario.origin == FROM_FILE
                    if has_judge or (is_plain and not scenario.found_by):
                        self._options[kind].append(option)
        self.kinds = {k: share for k, share in config.kinds.items() if share and self._options[k]}
        """The weights of the kinds that can be made."""
        self.coverable = {each.answer for k in self.kinds for each in self._options[k]} - {""}

    def _combines(self, scenario: Scenario) -> bool:
        """Two reads are independent."""
        may_combine = scenario.type == "trigger" and scenario.combines
        return may_combine and bool(self._tools[scenario.answer_tool_id].read_only)

    def _partners(self, scenario: Scenario) -> Iterator[_Option]:
        """Of two look-alikes, one may do for both."""
        alike = self._maps[scenario.server].look_alikes
        barred = {scenario.tool, *alike.get(scenario.tool, [])}
        for other in self._combinable[scenario.server]:
            tool = other.scenario.tool
            if tool not in barred and scenario.tool not in alike.get(tool, []):
                yield other

    def _kinds(self, scenario: Scenario, server_map: ServerMap) -> list[Kind]:
        if scenario.type != "trigger":
            return [Kind(scenario.type)]
        kinds = [Kind.MULTIPLE if server_map.look_alikes.get(scenario.tool) else Kind.SINGLE]
        if (
            scenario.combines
            and len(scenario.examples) != 1
            and self._tools[scenario.answer_tool_id].parameters
        ):
            kinds.append(Kind.PARALLEL)
        if self._combines(scenario) and any(self._partners(scenario)):
            kinds.append(Kind.PARALLEL_MULTIPLE)
        return kinds

    def _has_one_answer(self, scenario: Scenario) -> bool:
        if not has_gold(scenario):
            return False
        parameters = self._tools[scenario.answer_tool_id].parameters
        return not parameters.keys() - self._settings[scenario.server]

    def _aimed_at(self) -> list[tuple[str, str]]:
        """The gold tool and the kind of each candidate so far."""
        answers = {each.id: each.answer for found in self._options.values() for each in found}
        # A twin shares its scenario with an item that calls.
        known = (each for each in self._earlier if each.scenario_id in answers)
        aimed = [(answers[e.scenario_id], str(e.kind)) for e in known if Kind(e.kind).wants_call]
        cells = (cell for cell in self._tried if cell.kind.wants_call)
        return aimed + [(s.answer_tool_id, cell.kind) for cell in cells for s in cell.scenarios]

    def _spares(self, missing: int, made: int) -> int:
        """Enough to make up for failures at the rate so far, nearly always."""
        if not (asked := self._asked) or (share := min((made - self._had) / asked, 1)) <= 0:
            return 0
        failing = missing * (1 - share)
        most = int(MOST_SPARES * self._target / self._languages)
        return min(ceil((failing + 2 * sqrt(failing)) / share), most)

    def next_cells(self) -> tuple[list[Cell], list[Cell]]:
        """Those for the gaps, and spares: a round of a few costs nearly the time of a full one."""
        config, tried, weights = self._config, self._tried, self.kinds
        items = [item for item in self.items if not item.translation_of]
        aimed = Counter(self._aimed_at())
        failures = Counter(tool for tool, _ in aimed.elements())
        due = {tool for tool in self.coverable if failures[tool] < TRIES_TO_COVER}
        due -= {call.tool_id for item in items for call in item.gold}
        no_call = {kind: weight for kind, weight in config.kinds.items() if not kind.wants_call}
        kinds = _load([cell.kind for cell in tried], [item.kind for item in items])
        servers = _load([c.scenario.server for c in tried], [item.server for item in items])
        levels = Counter(i.difficulty or i.target_difficulty for i in items if not i.pair_of)
        attempts = Counter(cell.scenario.id for cell in tried)
        attempts.update(each.scenario_id for each in self._earlier)
        by_tool = Counter((cell.scenario.server, cell.scenario.tool) for cell in tried)
        by_tool.update((each.server, each.tool) for each in self._earlier)
        requests: dict[str, list[str]] = {}
        for item in items:
            requests.setdefault(item.scenario_id, []).append(item.request)
        every = [option for found in self._options.values() for option in found]
        timed_ids = {option.id for option in every if option.scenario.timed}
        timed_kinds = {
            k for k, found in self._options.items() if any(o.scenario.timed for o in found)
        }
        timed = sum(item.scenario_id in timed_ids for item in items if not item.pair_of)
        fixed = {each.id: each.answer for each in every if self._has_one_answer(each.scenario)}
        calling = sum(item.kind.wants_call for item in items)
        answered: Counter[str | None] = Counter()
        pairs, pairable = (
            sum(bool(i.pair_of) for i in items),
            sum(i.kind in PAIRED for i in items),
        )

        def turn(kind: Kind, option: _Option) -> tuple[int, int]:
            """Tools with no gold call come first, and one that failed tries another kind."""
            is_due = (tool := option.answer) in due
            if is_due and kind is Kind.PARALLEL_MULTIPLE:
                is_due = any(each.answer in due for each in self._partners(option.scenario))
            return (failures[tool], aimed[tool, kind]) if is_due else _NOT_DUE

        def on_its_server(kind: Kind, option: _Option) -> tuple[float, ...]:
            scenario, id_, chance, _ = option
            tries = attempts[id_] + answered[fixed.get(id_)]
            return *turn(kind, option), tries, by_tool[scenario.server, scenario.tool], chance

        def among_servers(kind: Kind, server: _Least[_Option]) -> tuple[float, ...]:
            *first, tries, on_tool, chance = on_its_server(kind, option := server.get())
            weight = self._weights[name := option.scenario.server]
            return *first, tries // weight, (servers[name] + 0.5) / weight, on_tool, chance

        @cache
        def emptiest(kind: Kind, with_time: bool) -> _Least[_Least[_Option]]:
            # In two levels, since each cell adds to the load of a whole server.
            options = (each for each in self._options[kind] if each.scenario.timed or not with_time)
            by_server = groupby(options, lambda option: option.scenario.server)
            heaps = (_Least(found, partial(on_its_server, kind)) for _, found in by_server)
            return _Least(heaps, partial(among_servers, kind))

        def best(kind: Kind) -> _Option:
            lacks_time = timed < config.time_share * tasks
            return emptiest(kind, lacks_time and kind in timed_kinds).get().get()

        def next_kind() -> Kind:
            """The weights say how many items call. Coverage says which of those kinds is next."""
            turns = {each: turn(each, best(each)) for each in weights if due and each.wants_call}
            if (first := min(turns.values(), default=_NOT_DUE)) == _NOT_DUE:
                return _neediest(weights, kinds)
            # A failure has left its place open, which must not go to a no-call item.
            is_owed = first[0] or self._is_for_new_tools
            others = sum(count for kind, count in kinds.items() if not kind.wants_call)
            if is_owed or is_turn_to_call(weights, calling, others):
                return _neediest({k: weights[k] for k in turns if turns[k] == first}, kinds)
            return _neediest({k: weights[k] for k in weights if not k.wants_call}, kinds)

        cells: list[Cell] = []
        tasks = len(items)
        goal = tasks + ceil((self._target - len(self.items)) / self._languages)
        # A spare must not take the place that a tool with no gold call needs for its next try.
        spares, needed = 0 if due else self._spares(goal - tasks, tasks), 0
        while weights and tasks < goal + spares:
            needed += tasks < goal
            tasks += 1
            scenario, id_, *_ = best(kind := next_kind())
            chosen = [scenario]
            if kind is Kind.PARALLEL_MULTIPLE:
                partner = min(self._partners(scenario), key=partial(on_its_server, kind))
                chosen.append(partner.scenario)
            due -= {each.answer_tool_id for each in chosen if kind.wants_call}
            pairable += kind in PAIRED
            lacks_pairs = pairs < self._pair_share * pairable and any(no_call.values())
            twin = _neediest(no_call, kinds) if kind in PAIRED and lacks_pairs else None
            cell = Cell(
                kind=kind,
                difficulty=_neediest(config.difficulty, levels),
                scenarios=chosen,
                attempt=attempts[id_],
                seed=config.seed,
                avoid=requests.get(id_, [])[-REQUESTS_TO_AVOID:],
                twin=twin,
            )
            cells.append(cell)
            kinds.update([kind, twin] if twin else [kind])
            pairs, tasks = pairs + bool(twin), tasks + bool(twin)
            timed, calling = timed + scenario.timed, calling + kind.wants_call
            levels[cell.difficulty] += 1
            servers[scenario.server] += 1
            attempts[id_] += 1
            by_tool[scenario.server, scenario.tool] += 1
            if id_ in fixed:
                answered[fixed[id_]] += 1
        self._tried += cells
        self._asked += tasks - len(items)
        return cells[:needed], cells[needed:]


def new_tools(
    recorded: Tools, earlier: TrackState, live: Tools, config: Config
) -> tuple[set[str], int]:
    """The tools that have not had their turn, and their share of items on top of the quota."""
    runnable = {tool.id for tool in live.values() if tool.runnable}
    renamed = renamed_tools(recorded, live)
    new = runnable - {renamed.get(tool.id, tool.id) for tool in recorded.values() if tool.runnable}
    if len(earlier.items) >= config.items:
        parked = {f"{r.server}/{r.tool}" for r in earlier.rejects if r.is_parked}
        new |= (parked & runnable) - {f"{item.server}/{item.tool}" for item in earlier.items}
    return new, ceil(config.items * len(new) / len(runnable)) if new else 0


def kinds_with(scenarios: Iterable[Scenario], config: Config) -> dict[Kind, float]:
    """The weights of the kinds that have a scenario of their type."""
    types = {each.type for each in scenarios}
    return {
        kind: weight
        for kind, weight in config.kinds.items()
        if weight and ("trigger" if kind in FROM_TRIGGERS else kind) in types
    }


def unfilled(items: list[Item], scenarios: list[Scenario], config: Config) -> dict[str, int]:
    """How many items each kind and each difficulty is short of its share."""
    levels = [item.difficulty or item.target_difficulty for item in items]
    weights = kinds_with(scenarios, config)
    kinds = _shortfall(weights, config.items if weights else 0, [item.kind for item in items])
    gaps = [*kinds.items(), *_shortfall(config.difficulty, config.items, levels).items()]
    return {str(name): count for name, count in gaps}
