"""How often search puts the right organization first, and how fast it is.

python -m benchmarks.search --data WORKSPACE [accuracy | speed | fit]

`accuracy` and `fit` need a release of the four BMF months of ../shared/data.
"""

import argparse
import statistics
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

import numpy as np

from benchmarks.matching_labels import DATA, labelled
from benchmarks.timing import command
from matchdb_assets import api
from matchdb_assets.core.eins import ein_number
from matchdb_assets.query.opened import OpenRelease
from matchdb_assets.query.search.ranking import UNFITTED, WEIGHTS

SETS = ("charities", "names_only", "household", "grantees", "own names")
N_NAMES, N_THREADS = 200, 8
FIT_STEPS, FIT_RATE, FIT_NAMES = 600, 0.5, 50


def queries(data: Path, benchmarks: list[str], *, set_aside: bool) -> list[dict]:
    rows = labelled([DATA / name for name in benchmarks], set_aside=set_aside).to_pylist()
    return rows + drawn(data, str(set_aside))


def drawn(data: Path, salt: str) -> list[dict]:
    """Organizations of any size, by their own legal names, where no other has that name."""
    query = f"""
        SELECT name, city, state, ein AS true_ein, 'own names' AS set FROM profile WHERE name <> ''
        QUALIFY count(*) OVER (PARTITION BY name) = 1 ORDER BY md5(ein || $salt) LIMIT {N_NAMES}
    """
    return api.sql(query, {"salt": salt}, data=data).to_pylist()


def cut_short(name: str) -> str:
    """As it stands when three quarters of it have been typed."""
    return name[: max(len(name) * 3 // 4, 4)]


def without_first_word(name: str) -> str:
    """People know a long name by a part: KENNEDY CENTER."""
    words = name.removeprefix("The ").removeprefix("THE ").split()
    return " ".join(words[len(words) > 3 :])


WAYS = {
    "name": lambda row: row["name"],
    "cut short": lambda row: cut_short(row["name"]),
    "no first word": lambda row: without_first_word(row["name"]),
    "with town": lambda row: f"{row['name']} {row['city'] or row['state'] or ''}",
}


def print_accuracy(data: Path) -> None:
    rows = [row for row in queries(data, ["match-wide"], set_aside=True) if row["set"] in SETS]
    weak = defaultdict(list)
    with OpenRelease(data) as opened:
        for label in SETS:
            own = [row for row in rows if row["set"] == label and row["true_ein"]]
            for way, asked in WAYS.items():
                found = [(row["true_ein"], opened.search(asked(row), limit=5)) for row in own]
                pairs = [(true, [hit.ein for hit in hits]) for true, hits in found]
                first = statistics.mean(true in eins[:1] for true, eins in pairs)
                five = statistics.mean(true in eins for true, eins in pairs)
                print(f"{label:<11}{len(own):4} {way:<15}{first:7.1%}{five:7.1%}")
                for true, hit in ((true, hits[0]) for true, hits in found if hits):
                    if label != "own names":
                        weak[way, "right" if hit.ein == true else "wrong"].append(hit.is_weak)
        for row in (row for row in rows if not row["true_ein"]):
            weak["name", "not on record"] += [
                h.is_weak for h in opened.search(row["name"], limit=1)
            ]
    for (way, outcome), flags in sorted(weak.items()):
        print(f"{way:<15}{outcome:<15}{sum(flags):4} of {len(flags):4} first hits are weak")


def print_speed(data: Path) -> None:
    """On names drawn from the release, whole and as they are typed."""
    names = [row["name"] for row in drawn(data, "speed")]
    runs = [command(data, "search", name) for name in names[:9]]
    wall, cpu = (statistics.median(getattr(r, f) for r in runs) for f in ("seconds", "cpu_seconds"))
    print(f"search, whole command: {wall:.2f} s, {cpu:.2f} CPU s")
    typing = [name[: 1 + n % 16] for n, name in enumerate(names)]
    with OpenRelease(data) as opened:
        for text in names[:20]:
            opened.search(text)
        for label, texts in (("whole names", names), ("as typed", typing)):
            spent = np.array([_milliseconds(opened, text) for text in texts])
            (wall, cpu), (slow, _) = np.percentile(spent, [50, 90], axis=0)
            print(f"search, warm, {label}: {wall:.0f} ms ({cpu:.0f} CPU ms), 90% in {slow:.0f} ms")
        start = time.perf_counter()
        with ThreadPoolExecutor(N_THREADS) as pool:
            list(pool.map(opened.search, names))
        rate = len(names) / (time.perf_counter() - start)
        print(f"search, {N_THREADS} threads: {rate:.0f} a second")


def _milliseconds(opened: OpenRelease, text: str) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    opened.search(text)
    return 1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - cpu)


def print_fit(data: Path) -> None:
    """The weights that make the true EINs likeliest, in a logit over each search's names."""
    opened, cases = OpenRelease(data), []
    rows = queries(data, ["match", "match-wide"], set_aside=False)
    for row, asked in zip((row for row in rows if row["true_ein"]), cycle(WAYS.values())):
        found = np.array(opened.searcher().evidence(asked(row)), float).reshape(
            -1, 1 + len(WEIGHTS)
        )
        found = found[np.argsort(-found[:, 1:] @ [*WEIGHTS.values()], stable=True)[:FIT_NAMES]]
        if (is_true := found[:, 0] == ein_number(row["true_ein"])).any():
            cases.append((found[:, 1:], is_true))
    features, is_true = (np.concatenate(each) for each in zip(*cases, strict=True))
    case = np.repeat(np.arange(len(cases)), [len(truth) for _, truth in cases])
    scale = features.std(axis=0) + 1e-9
    weights = np.array([*WEIGHTS.values()])
    rate = FIT_RATE * ~np.isin([*WEIGHTS], UNFITTED)
    for _ in range(FIT_STEPS):
        odds = np.exp(features @ weights)
        chances, true_chances = (o / np.bincount(case, o)[case] for o in (odds, odds * is_true))
        weights += rate * ((true_chances - chances) @ features) / len(cases) / scale**2
    print({name: round(float(weight), 2) for name, weight in zip(WEIGHTS, weights, strict=True)})


def main() -> None:
    parts = {"accuracy": print_accuracy, "speed": print_speed, "fit": print_fit}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts, default="accuracy")
    parser.add_argument("--data", type=Path, required=True)
    options = parser.parse_args()
    parts[options.part](options.data)


if __name__ == "__main__":
    main()
