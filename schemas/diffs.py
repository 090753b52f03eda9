"""What changed between two releases."""

from typing import Literal

from goldcall.schemas.records import Json, Record

Bump = Literal["major", "minor", "patch"]
GROUPS = ("tools", "added", "repaired", "retired", "moved")
COMPARABILITY: dict[Bump | None, str] = {
    "major": "Scores are not comparable: an item left, or its question, tools or answer changed.",
    "minor": "Scores are comparable on the items that both hold: items were only added.",
    "patch": "Scores are comparable: the questions and answers are the same.",
    None: "Nothing changed.",
}
ONLY_DESCRIPTIONS = (
    "Only descriptions changed. The requests and their answers are the same, so `goldcall compare` "
    "shows what the new words did to the scores."
)


class Change(Record):
    id: str
    detail: str
    request: str = ""


class Diff(Record):
    before: str
    after: str
    bump: Bump | None
    """The part of the version that these changes raise. None when there are none."""
    tools: list[Change]
    added: list[Change]
    repaired: list[Change]
    retired: list[Change]
    moved: list[Change]
    """Items whose difficulty or pass rate changed."""
    reviewed: list[Change] = []
    """Items whose `review` column changed."""
    other: list[Change]
    """Servers, models and settings."""
    only_descriptions: bool = False
    """Whether tools changed, and in nothing but their descriptions."""

    @property
    def meaning(self) -> str:
        """What these changes mean for scores."""
        if not self.only_descriptions:
            return COMPARABILITY[self.bump]
        # A server that is reworded is likely to have a new version too.
        others = [each for each in self.other if not each.id.endswith(" version")]
        if self.added or self.repaired or self.retired or self.reviewed or others:
            return f"Of the tools, only descriptions changed. {COMPARABILITY[self.bump]}"
        return ONLY_DESCRIPTIONS

    @property
    def groups(self) -> dict[str, list[Change]]:
        return {name: getattr(self, name) for name in (*GROUPS, "reviewed", "other")}

    @property
    def summary(self) -> Json:
        return {"bump": self.bump} | {name: len(self.groups[name]) for name in GROUPS}
