"""The labelled queries of the benchmarks, and the fifth of them that is set aside."""

import hashlib
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from matchdb_assets import api
from matchdb_assets.lists import read_list

DATA = Path(__file__).parents[2] / "shared" / "data"
BENCHMARKS = ("match", "match-wide", "match-large")
FOLDS = 4
# The fold that no model is fitted on.
SET_ASIDE = FOLDS


def workspace_for(benchmark: str, folder: Path) -> Path:
    """The workspace that a benchmark's answers hold for. It is made in `folder` if need be."""
    is_large = benchmark == "match-large"
    data = folder / ("large" if is_large else "small")
    if not data.exists():
        api.init(data)
        months = sorted((DATA / "bmf").iterdir())
        for month in months:
            more = [*(DATA / "bmf-more").iterdir()] * (is_large and month == months[-1])
            api.pin("irs_bmf", month.name, sorted([*month.iterdir(), *more]), data=data)
    return data


def labelled(folders: list[Path], *, set_aside: bool | None = None) -> pa.Table:
    """The queries with `benchmark`, `set`, `true_ein` and `fold`: all, a fifth, or the rest."""
    rows = pa.concat_tables(map(_read, folders), promote_options="default")
    rows = rows.append_column("fold", folds_of(rows))
    if set_aside is None:
        return rows
    return rows.filter(pc.equal(pc.equal(rows["fold"], SET_ASIDE), set_aside))


def folds_of(rows: pa.Table) -> pa.Array:
    """Queries about one EIN stay together, in every benchmark; one with no EIN goes by its name."""
    keys = pc.coalesce(rows["true_ein"], pc.utf8_upper(rows["name"]), "").to_pylist()
    hashes = np.array([int(hashlib.sha256(key.encode()).hexdigest()[:12], 16) for key in keys])
    return pa.array(hashes % (FOLDS + 1))


def _read(folder: Path) -> pa.Table:
    queries, answers = (read_list(folder / f"{name}.csv") for name in ("queries", "answers"))
    answers = answers.take(pc.index_in(queries["id"], answers["id"]))
    eins = pc.replace_substring_regex(answers["true_ein"], r"^(\d\d)-?", r"EIN-\1-")
    about = {"benchmark": pa.repeat(folder.name, len(queries)), "set": answers["set"]}
    for name, column in (about | {"true_ein": eins}).items():
        queries = queries.append_column(name, column)
    return queries
