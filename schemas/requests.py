"""What people really asked, as a request file holds it."""

from goldcall.schemas.items import Message
from goldcall.schemas.records import Record, digest


class RealRequest(Record):
    request: str
    history: list[Message] = []
    language: str = ""
    """Empty where the file does not say."""
    place: str = ""

    @property
    def turns(self) -> list[str]:
        return [*(turn.content for turn in self.history), self.request]

    @property
    def transcript(self) -> str:
        roles = [*(turn.role for turn in self.history), "user"]
        turns = (f"  {role}: {text}" for role, text in zip(roles, self.turns, strict=True))
        return "\n".join([self.place, *(turn.replace("\n", "\n    ") for turn in turns)])

    @property
    def id(self) -> str:
        """Spacing and letter case do not make another request."""
        return digest("real", [" ".join(turn.casefold().split()) for turn in self.turns])[:16]


class RequestFile(Record):
    requests: list[RealRequest]
    left_out: dict[str, list[str]]
    """The places that gave no request, by reason."""
    masked: dict[str, int] = {}
    """How many different details were replaced, by type."""

    @property
    def summary(self) -> str:
        parts = [f"real requests: {len(self.requests):,}"]
        for reason, places in self.left_out.items():
            shown = ", ".join(places[:3]) + (", ..." if places[3:] else "")
            parts.append(f"left out {len(places):,} {reason} ({shown})")
        if self.masked:
            parts.append("masked " + ", ".join(f"{what}: {n:,}" for what, n in self.masked.items()))
        return "; ".join(parts)
