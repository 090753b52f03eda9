"""An SQL statement must compare, sort and count the way that the request's words do."""

import re
from collections.abc import Iterator

from sqlglot import exp

from goldcall.schemas.items import Fault
from goldcall.stages.checks import sql
from goldcall.stages.checks.reading import USED, Reading, warning
from goldcall.stages.checks.roles import AS_GOAL
from goldcall.stages.checks.senses import topics
from goldcall.stages.checks.words import Span, find, numbers, stem

_MORE = r"(?:more|greater|higher|larger|bigger|longer)(?: \w+)? than|over|above|exceed\w*"
_LESS = r"(?:less|fewer|lower|smaller|cheaper|shorter)(?: \w+)? than|under|below"
# The words before a number and after it. The first row that fits counts.
_BOUNDS: list[tuple[str, str, tuple[type[exp.Expr], ...]]] = [
    (
        rf"at least|minimum of|not? (?:{_LESS})|至少|不[少低小]于|大于等于",
        r"(?:or|and) (?:more|above|over|higher|greater|up)|[及或]以上|或更[多高]",
        (exp.GTE,),
    ),
    (
        rf"at most|up to|maximum of|not? (?:{_MORE})|[至最]多|不[多高大]于|不超过|小于等于",
        r"(?:or|and) (?:less|fewer|below|under|lower)|[及或]以下|以内|或更[少低]",
        (exp.LTE,),
    ),
    (rf"{_MORE}|超过|[多高大]于", "(?!)", (exp.GT,)),
    (rf"{_LESS}|[少低小]于|不[到足满]", "(?!)", (exp.LT,)),
    ("(?!)", "以上", (exp.GT, exp.GTE)),
    ("(?!)", "以下", (exp.LT, exp.LTE)),
]
_MIRRORED: dict[type[exp.Expr], type[exp.Expr]] = {
    exp.GT: exp.LT,
    exp.LT: exp.GT,
    exp.GTE: exp.LTE,
    exp.LTE: exp.GTE,
}
_DENIES = re.compile(
    r"(?i)(?:\b(?:not|non|never|except|excluding|exclude|other than|outside|apart from|besides"
    r"|but|without|ignor\w+|leav\w+ out)\b|n.t\b)(?:[ -]\w+){0,3}[ \"'“‘-]*$"
    r"|(?:不[是在含算为]|除|非|[没未]).{0,5}$"
)
_DENIED = re.compile(r".{0,3}(?:以外|之外|除外)|\W*(?:\w+ )?(?:aside|excluded)")
_HIGH = r"(?<!at )most|highest|largest|biggest|top|latest|newest|priciest|dearest|descending|best"
_LOW = r"(?<!at )least|lowest|smallest|cheapest|fewest|earliest|oldest|ascending|alphabetical\w*"
_EXTREME = re.compile(
    rf"(?i)(\b(?:{_HIGH})\b|最[贵高大新晚]|最[多近](?! ?[\d{USED}])|从[高大多]到|降序)"
    rf"|\b(?:{_LOW})\b|最(?:便宜|[少低小早])|从[低小少]到|升序"
)
_SORTS = (
    r"(?i)\b(?:sort\w*|order(?:ed)? by|in order|rank\w*|first|\w+scending"
    r"|alpha\w+)\b|est to|排|序|从.到"
)
_COUNTS = (
    r"(?i)\b(?:how many|number of|count|how often|tally|total|most|fewest)\b|多少|几|数|最[多少]"
)
_SUMMARIES: list[tuple[str, tuple[type[exp.Expr], ...]]] = [
    (r"(?i)\baverage\b|平均", (exp.Avg, exp.Div)),
    (r"(?i)\b(?:total|sum of|altogether|combined)\b|总共|一共|合计", (exp.Sum, exp.Count, exp.Mul)),
    (r"(?i)\b(?:distinct|different|unique)\b|不同的|去重", (exp.Distinct, exp.Group)),
]
_NO_CONDITION = {
    *("placed", "ordered", "based", "located", "listed", "recorded", "registered", "stored"),
    *("named", "called", "priced", "dated", "marked", "sorted", "grouped", "logged", "received"),
    *("existing", "following", "matching", "counting", "including", "selling", "going", "need"),
}
_ANY = r"(?i)(?:\b(?:whatever|regardless of|any|every|no matter)\b|不管|无论|不论)[^,.?，。]{0,14}"


def check_queries(reading: Reading) -> Iterator[Fault]:
    trees = reading.grounds.queries
    for tree in trees:
        yield from _conditions(tree, reading)
        yield from _columns(tree, reading)
        is_sweeping = isinstance(tree, exp.Update | exp.Delete) and not tree.find(exp.Where)
        if is_sweeping and not re.search(r"(?i)\b(all|every\w*|each)\b|所有|全|每", reading.rest):
            yield warning("the statement changes every row")
    if trees:
        yield from _ranking(trees, reading)
        yield from _summaries(trees, reading)
        yield from _subjects(trees, reading)


def _spans(literal: exp.Literal, reading: Reading) -> list[Span]:
    if literal.is_string:
        return find(literal.name.strip("%"), reading.text)
    return [n.span for n in numbers(reading.text) if n.value == float(literal.name)]


def _bound(span: Span, text: str) -> tuple[type[exp.Expr], ...]:
    for before, after, fitting in _BOUNDS:
        if re.search(rf"(?i)(?<![a-z])(?:{before}) ?(?:[$€£¥]|[A-Z]{{3}} )?$", text[: span[0]]):
            return fitting
        if re.match(rf"(?i) ?(?:[a-z]+ |[^\W\d]{{1,2}})?(?:{after})", text[span[1] :]):
            return fitting
    return (exp.EQ, exp.NEQ)


def _conditions(tree: exp.Expr, reading: Reading) -> Iterator[Fault]:
    text = reading.text
    for literal in tree.find_all(exp.Literal):
        node, spans = literal.parent, _spans(literal, reading)
        if not isinstance(node, exp.Predicate) or not node.find_ancestor(exp.Where, exp.Having):
            continue
        denies = isinstance(node, exp.NEQ) or bool(node.args.get("negate"))
        denies = denies or isinstance(node.parent, exp.Not)
        said = [bool(_DENIES.search(text[:a][-60:]) or _DENIED.match(text, b)) for a, b in spans]
        if isinstance(node, exp.EQ | exp.NEQ | exp.In | exp.Like) and denies not in (
            said or [False]
        ):
            yield warning(f"{node.sql()} may keep the rows that the request leaves out")
        if isinstance(node, tuple(_MIRRORED)) and literal.name.isalpha():
            yield warning(f"{node.sql()} takes a word for a bound")
        if not literal.is_string and spans and isinstance(node, (*_MIRRORED, exp.EQ)):
            kind = _MIRRORED.get(type(node), exp.EQ) if node.this is literal else type(node)
            if not any(kind in _bound(span, text) for span in spans):
                yield warning(f"{node.sql()} does not compare the way that the request does")


def _pairs(tree: exp.Expr) -> Iterator[tuple[str, exp.Literal]]:
    for node in tree.find_all(exp.EQ, *_MIRRORED):
        if isinstance(node.this, exp.Column) and isinstance(node.expression, exp.Literal):
            yield node.this.name, node.expression
    if isinstance(tree, exp.Insert) and (row := tree.find(exp.Tuple)):
        for column, value in zip(tree.this.expressions, row.expressions, strict=False):
            if isinstance(value, exp.Literal):
                yield column.name, value


def _columns(tree: exp.Expr, reading: Reading) -> Iterator[Fault]:
    """A value belongs to the column that it is said with, and a new one comes after "to"."""
    pairs = [(column, each, _spans(each, reading)) for column, each in _pairs(tree)]
    for column, literal, spans in pairs:
        rivals = [
            (other, places)
            for _, other, places in pairs
            if other.is_string == literal.is_string and other.name != literal.name
        ]
        before = [re.split(r"[,;，；\d]", reading.text[:start])[-1][-20:] for start, _ in spans]
        own = topics(column.replace("_", " "))
        others = {t for c, each, _ in pairs if any(each is r for r, _ in rivals) for t in topics(c)}
        if before and all(topics(x) & (others - own) and not topics(x) & own for x in before):
            yield warning(f"{literal.sql()} is said of another column than {column}")
        if isinstance(tree, exp.Update) and not literal.find_ancestor(exp.Where):
            for other, places in rivals:
                if other.find_ancestor(exp.Where) and _is_goal(places, reading) > _is_goal(
                    spans, reading
                ):
                    yield warning(f"{literal.sql()} and {other.sql()} may be the wrong way round")


def _is_goal(spans: list[Span], reading: Reading) -> bool:
    return any(AS_GOAL.search(reading.text[:start][-30:]) for start, _ in spans)


def _has(trees: list[exp.Expr], *kinds: type[exp.Expr]) -> bool:
    return any(tree.find(*kinds) for tree in trees)


def _ranking(trees: list[exp.Expr], reading: Reading) -> Iterator[Fault]:
    if not (extreme := _EXTREME.search(reading.rest, reading.start)):
        return
    orders = [each.expressions[0] for tree in trees for each in tree.find_all(exp.Order)]
    downwards = {bool(each.args.get("desc")) for each in orders}
    downwards |= {kind is exp.Max for kind in (exp.Max, exp.Min) if _has(trees, kind)}
    if bool(extreme[1]) not in downwards:
        yield warning(f"nothing in the query ranks the way that {extreme[0]!r} does")
    elif not (_has(trees, exp.Limit, exp.Max, exp.Min) or re.search(_SORTS, reading.rest)):
        yield warning(f"the query gives every row, where the request says {extreme[0]!r}")


def _summaries(trees: list[exp.Expr], reading: Reading) -> Iterator[Fault]:
    if not _has(trees, exp.Select):
        return
    asked = reading.rest[reading.start :]
    for words, kinds in _SUMMARIES:
        if (said := re.search(words, asked)) and not _has(trees, *kinds):
            yield warning(f"nothing in the query stands for {said[0]!r}")
    tables = {stem(table.name) for tree in trees for table in tree.find_all(exp.Table)}
    for said in re.finditer(r"(?i)how many (\w+)|多少[笔个条位家]", asked):
        if (not said[1] or stem(said[1]) in tables) and not _has(trees, exp.Count, exp.Sum):
            yield warning(f"nothing in the query stands for {said[0]!r}")
    only_counts = all(isinstance(tree, exp.Select) and tree.find(exp.Count) for tree in trees)
    if only_counts and not _has(trees, exp.Group) and not re.search(_COUNTS, reading.rest):
        yield warning("the query counts, and the request asks for no count")


def _subjects(trees: list[exp.Expr], reading: Reading) -> Iterator[Fault]:
    """The tables and columns that the context lists, and the words that narrow them."""
    names = " ".join(name for tree in trees for name in sql.identifiers(tree))
    covered = topics(names.replace("_", " "))
    asks = [c for c in reading.clauses if c.is_read or c.actions] or reading.clauses
    asked = re.sub(_ANY, " ", ". ".join(clause.text for clause in asks))
    takes_all = any(isinstance(each, exp.Star) for tree in trees for each in tree.expressions)
    for table, columns in re.findall(r"(\w+)\(([\w, ]+)\)", reading.situation.context):
        listed = topics(table if takes_all else f"{table} {columns}".replace("_", " "))
        for subject in sorted((listed & topics(asked)) - covered):
            yield warning(f"the request speaks of {subject!r}, and the query does not")
    tables = "|".join(re.escape(stem(t.name)) for tree in trees for t in tree.find_all(exp.Table))
    state = r"([a-z]{2,}(?:ed|ing))"
    narrowing = rf"\b{state} (?:{tables})|\b(?:are|were|is|was|still|been|got|as) {state}\b"
    for clause in asks:
        for match in re.finditer(narrowing, clause.text):
            word = match[1] or match[2]
            if word not in _NO_CONDITION and stem(word) not in covered:
                yield warning(f"{word!r} in the request reaches no condition")
