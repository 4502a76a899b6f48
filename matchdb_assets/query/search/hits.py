"""What a search shows of an organization."""

from dataclasses import dataclass, fields
from typing import Any, Self


@dataclass(frozen=True)
class Hit:
    ein: str
    name: str
    second_name: str | None
    # The name that fitted, if it is neither of those: a former one, or another source's.
    matched_name: str | None
    # What kind of name that is: legal, trade, former, observed, facility or website.
    matched_variant: str | None
    city: str | None
    state: str | None
    exempt_status: str | None
    org_type: str | None
    is_deductible: bool | None
    ntee_code: str | None
    revenue: int | None
    # Higher is better. It compares the hits of one search, and is no probability.
    score: float
    # It fits poorly: it lacks a part of the text, or seems only to serve the body that was meant.
    is_weak: bool

    @classmethod
    def of(
        cls, facts: dict[str, Any], fitted: str | None, variant: str, score: float, is_weak: bool
    ) -> Self:
        facts = facts | {"name": facts["name"] or fitted or ""}
        is_shown = fitted in (None, facts["name"], facts["second_name"])
        facts["matched_name"], facts["matched_variant"] = (
            (None, None) if is_shown else (fitted, variant)
        )
        return cls(**facts, score=score, is_weak=is_weak)

    @property
    def title(self) -> str:
        how = "runs" if self.matched_variant == "facility" else "also"
        also = f" ({how} {self.matched_name})" if self.matched_name else ""
        return " / ".join(filter(None, [self.name, self.second_name])) + also

    @property
    def place(self) -> str:
        return ", ".join(filter(None, [self.city, self.state]))


# Each field's type in Arrow.
COLUMNS = {field.name: "string" for field in fields(Hit)} | {
    "is_deductible": "bool",
    "revenue": "int64",
    "score": "double",
    "is_weak": "bool",
}
# Those that are facts.
_OF_THE_SEARCH = ("ein", "matched_name", "matched_variant", "score", "is_weak")
SHOWN = [name for name in COLUMNS if name not in _OF_THE_SEARCH]
