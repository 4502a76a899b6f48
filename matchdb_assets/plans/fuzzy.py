"""Deduplication by similar text."""

from pydantic import Field

from matchdb_assets.plans.errors import PlanError
from matchdb_assets.plans.models import TOLERANCE, Deduper, add_model_class, equal_fields
from matchdb_assets.plans.run import Run, template
from matchdb_assets.plans.sizes import counted


class FuzzyDeduper(Deduper):
    """Rows whose `field` is alike, among those that are equal on `block_on`.

    The score is the Jaccard similarity of the texts' trigrams, which forgives slips and changes of
    word order. No pair at or over the threshold is missed. Unless `numbers_must_agree` is off,
    "Post 12" is never "Post 13".
    """

    field: str
    threshold: float = Field(default=0.75, gt=0, le=1)
    block_on: list[str] = Field(default_factory=list)
    numbers_must_agree: bool = True
    max_comparisons: int = Field(default=500_000_000, ge=1)

    def query(self, run: Run, records: str) -> str:
        field, *blocks = run.columns(records, [self.field, *self.block_on])
        threshold = f"{self.threshold - TOLERANCE!r}::DOUBLE"
        texts = run.table(
            template(
                "fuzzy_texts",
                records=records,
                field=field,
                blocks=f"row({', '.join(['0', *blocks])})",
                blocks_are_known=" AND ".join(["true", *(f"{b} IS NOT NULL" for b in blocks)]),
                numbers_must_agree=self.numbers_must_agree,
            )
        )
        trigrams = run.table(template("fuzzy_trigrams", texts=texts))
        rarest = run.table(
            "SELECT text_id, block, size, trigrams[place] AS trigram, "
            "size - place + 1 AS remaining "
            f"FROM (SELECT *, unnest(range(1, size + 2 - ceil(size * {threshold})::INT)) AS place "
            f"FROM {trigrams})"
        )
        comparisons = run.scalar(
            "SELECT coalesce(sum(n * (n - 1) // 2), 0) "
            f"FROM (SELECT count(*) AS n FROM {rarest} GROUP BY block, trigram)"
        )
        if comparisons > self.max_comparisons:
            raise PlanError(
                f"it would make {comparisons:,} comparisons, and max_comparisons is "
                f"{self.max_comparisons:,}. Add a block_on column, such as the state, or raise "
                "the threshold."
            )
        run.note(f"Making {counted(comparisons, 'comparison')}")
        alike = template("fuzzy_pairs", rarest=rarest, trigrams=trigrams, threshold=threshold)
        return (
            "SELECT left_id, right_id, max(score::DOUBLE) AS score "
            f"FROM (({equal_fields(texts, ['block', 'text'])}) UNION ALL ({alike})) GROUP BY ALL"
        )


add_model_class(FuzzyDeduper)
