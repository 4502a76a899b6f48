"""The review page: one HTML file that needs no network."""

import json
from dataclasses import asdict
from pathlib import Path
from string import Template

import numpy as np
import pyarrow.compute as pc

from matchdb_assets.core.files import write_text
from matchdb_assets.core.fingerprint import fingerprint
from matchdb_assets.matching import verdicts
from matchdb_assets.matching.decision import TIERS
from matchdb_assets.matching.listing import Matched

HERE = Path(__file__).parent
BINS = np.linspace(0, 1, 21)


def write_review(matched: Matched, path: Path, about: dict[str, str]) -> None:
    """`about` has the page's `title`, and the `reference` and `build` that were matched against."""
    scores, tiers = matched.results["score"].to_numpy(), matched.results["tier"].to_numpy()
    cases = _cases(matched)
    data = about | {
        "format": verdicts.FORMAT,
        # Names the browser's own copy of unsaved picks.
        "id": fingerprint(about, [case["query"] for case in cases])[:16],
        "counts": matched.counts(),
        "histogram": {
            tier: np.histogram(scores[tiers == tier], BINS - 1e-9 * (BINS < 1))[0].tolist()
            for tier in TIERS
        },
        "cases": cases,
        "earlier": [asdict(verdict) for verdict in matched.verdicts],
    }
    parts = {kind: (HERE / f"page.{kind}").read_text("utf-8") for kind in ("html", "css", "js")}
    # With no "<" in it, no name can close the script element that holds the data.
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    write_text(path, Template(parts["html"]).substitute(parts, data=text))


def _cases(matched: Matched) -> list[dict[str, object]]:
    """Each distinct MAYBE, with the numbers of the rows that hold it."""
    rows = pc.indices_nonzero(pc.equal(matched.results["tier"], "MAYBE").combine_chunks())
    queries = matched.listing.queries.take(rows)
    results = matched.results.select(["reason", "family_id", "candidates"]).take(rows)
    keys = verdicts.query_keys(queries).to_pylist()
    numbers: dict[str, list[int]] = {}
    cases: dict[str, dict[str, object]] = {}
    for row, key, query, result in zip(
        rows.to_pylist(), keys, queries.to_pylist(), results.to_pylist(), strict=True
    ):
        numbers.setdefault(key, []).append(row + 1)
        said = {field: text for field, text in query.items() if text}
        cases.setdefault(key, {"rows": numbers[key], "query": said, **result})
    return list(cases.values())
