"""What a search shows of an organization."""

from dataclasses import dataclass, fields

from matchdb_assets.core.text import to_ein


@dataclass(frozen=True)
class Hit:
    ein: str
    name: str
    second_name: str | None
    # The name that fitted, if it is neither of those: a former one, or another source's.
    matched_name: str | None
    city: str | None
    state: str | None
    exempt_status: str | None
    org_type: str | None
    is_deductible: bool | None
    ntee_code: str | None
    revenue: int | None
    # Higher is better. It compares the hits of one search, and is no probability.
    score: float

    @property
    def title(self) -> str:
        also = f" (also {self.matched_name})" if self.matched_name else ""
        return " / ".join(filter(None, [self.name, self.second_name])) + also

    @property
    def place(self) -> str:
        return ", ".join(filter(None, [self.city, self.state]))


# Each field's type in Arrow.
COLUMNS = {field.name: "string" for field in fields(Hit)} | {
    "is_deductible": "bool",
    "revenue": "int64",
    "score": "double",
}


def unpacked(ein: int, shown: str, score: float) -> Hit:
    """`shown` is the index's column of that name."""
    name, *texts, is_deductible, revenue = shown.split("\t")
    second_name, matched_name, city, state, status, org_type, ntee = (t or None for t in texts)
    return Hit(
        ein=str(to_ein(ein)),
        name=name,
        second_name=second_name,
        matched_name=matched_name,
        city=city,
        state=state,
        exempt_status=status,
        org_type=org_type,
        is_deductible=is_deductible == "1" if is_deductible else None,
        ntee_code=ntee,
        revenue=int(revenue) if revenue else None,
        score=score,
    )
