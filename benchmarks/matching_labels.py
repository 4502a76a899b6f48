"""The labelled queries of both benchmarks, and a third of each that can be set aside."""

import hashlib
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from matchdb_assets.lists import read_list

DATA = Path(__file__).parents[2] / "shared" / "data"
BENCHMARKS = ("match", "match-wide")
FOLDS = 5


def labelled(folders: list[Path], *, held_out: bool | None = None) -> pa.Table:
    """The queries with `benchmark`, `set`, `true_ein` and `fold`: all, or a third, or the rest.

    Queries about one EIN stay together, in every benchmark; one with no EIN goes by its name.
    """
    rows = pa.concat_tables(map(_read, folders), promote_options="default")
    keys = pc.coalesce(rows["true_ein"], pc.utf8_upper(rows["name"])).to_pylist()
    hashes = np.array([int(hashlib.sha256(key.encode()).hexdigest()[:12], 16) for key in keys])
    rows = rows.append_column("fold", pa.array(hashes // 3 % FOLDS))
    return rows if held_out is None else rows.filter((hashes % 3 == 0) == held_out)


def _read(folder: Path) -> pa.Table:
    queries, answers = (read_list(folder / f"{name}.csv") for name in ("queries", "answers"))
    answers = answers.take(pc.index_in(queries["id"], answers["id"]))
    eins = pc.replace_substring_regex(answers["true_ein"], r"^(\d\d)-?", r"EIN-\1-")
    about = {"benchmark": pa.repeat(folder.name, len(queries)), "set": answers["set"]}
    for name, column in (about | {"true_ein": eins}).items():
        queries = queries.append_column(name, column)
    return queries
