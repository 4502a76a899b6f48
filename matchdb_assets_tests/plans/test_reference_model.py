"""Random plans, beside a reference that compares every pair of rows in plain Python."""

import itertools
import random
from dataclasses import dataclass

import pyarrow as pa
import pytest

from matchdb_assets import plans


@dataclass
class Records:
    """A record step and its reference. An id is the set of its records' contents."""

    step: plans.RecordStep
    rows: list[tuple[frozenset, dict]]
    sources: dict[str, list[tuple[str, tuple, dict]]]
    together: list[frozenset]

    def reshaped(self, step, rows):
        return Records(step, rows, self.sources, self.together)

    @property
    def columns(self):
        return sorted(self.rows[0][1])


def random_source(dice, name):
    # Column names differ now and then; where they do not, equal rows are one record.
    fields = ["p", dice.choice("qr")]
    table = [
        {"id": f"{name}{i}"} | {f: dice.choice([None, *range(9)]) for f in fields}
        for i in range(dice.randint(3, 12))
    ]
    schema = pa.schema({"id": pa.string()} | dict.fromkeys(fields, pa.int64()))
    rows = [
        (row["id"], tuple((f, row[f]) for f in fields), {f"{name}_{f}": row[f] for f in fields})
        for row in table
    ]
    step = plans.read_dataframe(name, pa.Table.from_pylist(table, schema))
    return Records(step, [(frozenset([leaf]), row) for _, leaf, row in rows], {name: rows}, [])


def random_transform(dice, records):
    column, step, columns = dice.choice(records.columns), records.step, records.columns
    by_id = {}
    for id_, row in records.rows:
        for name, value in row.items():
            by_id.setdefault(id_, {}).setdefault(name, set()).update({value} - {None})
    match dice.choice(["clean", "select", "group", "explode"]):
        case "clean":
            name = dice.choice(["extra", column])
            rows = [(i, r | {name: r[column] and r[column] // 2}) for i, r in records.rows]
            return records.reshaped(step.clean({name: f"{column} // 2"}), rows)
        case "select":
            rows = [(i, {column: row[column]}) for i, row in records.rows]
            return records.reshaped(step.select(column), rows)
        case "group":
            rows = [(i, {c: max(v[c], default=None) for c in columns}) for i, v in by_id.items()]
            return records.reshaped(step.group({c: f"max({c})" for c in columns}), rows)
    kept = columns[:2]
    rows = [
        (id_, dict(zip(kept, combination, strict=True)))
        for id_, values in by_id.items()
        for combination in itertools.product(*(values[c] or [None] for c in kept))
    ]
    return records.reshaped(step.select(*kept).transform(plans.Explode), rows)


def random_condition(dice, left, right):
    """Its SQL, and the pairs of ids that meet it."""
    p, q = dice.choices(left.columns, k=2)
    u, v = dice.choices(right.columns, k=2)

    def equal(x, y):
        return x is not None and x == y

    sql, test = dice.choice(
        [
            (f"l.{p} = r.{u}", lambda a, b: equal(a[p], b[u])),
            (f"l.{p} = r.{u} + 5", lambda a, b: b[u] is not None and a[p] == b[u] + 5),
            (f"l.{p} - r.{u} > 5", lambda a, b: None not in (a[p], b[u]) and a[p] - b[u] > 5),
            (f"l.{p} IS NOT DISTINCT FROM r.{u}", lambda a, b: a[p] == b[u]),
            (
                f"l.{p} = r.{u} AND l.{q} = r.{v}",
                lambda a, b: equal(a[p], b[u]) & equal(a[q], b[v]),
            ),
            (f"l.{p} = r.{u} OR l.{q} = r.{v}", lambda a, b: equal(a[p], b[u]) | equal(a[q], b[v])),
        ]
    )
    return sql, {(i, j) for i, a in left.rows for j, b in right.rows if test(a, b)}


def random_model(dice, left, right):
    """A model, the record steps that it reads, and its scores."""
    kind = dice.choice(["naive", "rounds", "weighted"])
    if kind == "naive":
        fields = dice.choices(left.columns, k=dice.randint(1, 2))
        scores = {
            (i, j): 1
            for (i, a), (j, b) in itertools.combinations(left.rows, 2)
            if all(a[f] is not None and a[f] == b[f] for f in fields)
        }
        return left.step.dedupe("NaiveDeduper", {"unique_fields": fields}), [left], scores
    conditions = [random_condition(dice, left, right) for _ in range(dice.randint(1, 3))]
    scores = {}
    if kind == "rounds":
        rounds = [r for r in (conditions[:1], conditions[1:]) if r]
        for conditions in rounds:
            lefts, rights = {i for i, _ in scores}, {j for _, j in scores}
            for _, pairs in conditions:
                scores |= {(i, j): 1 for i, j in pairs if i not in lefts and j not in rights}
        name, settings = "DeterministicLinker", {"comparisons": [[s for s, _ in r] for r in rounds]}
    else:
        weights, threshold = dice.choices([1, 2, 3], k=len(conditions)), dice.choice([0, 0.45, 0.7])
        for (_, pairs), weight in zip(conditions, weights, strict=True):
            scores |= {pair: scores.get(pair, 0) + weight for pair in pairs}
        scores = {p: w / sum(weights) for p, w in scores.items() if w / sum(weights) >= threshold}
        listed = [
            {"comparison": s, "weight": w} for (s, _), w in zip(conditions, weights, strict=True)
        ]
        name = "WeightedDeterministicLinker"
        settings = {"weighted_comparisons": listed, "threshold": threshold}
    return left.step.link(right.step, name, settings), [left, right], scores


def random_resolver(dice, pool):
    models = [random_model(dice, *dice.choices(pool[-4:], k=2)) for _ in range(dice.randint(1, 2))]
    thresholds = {model: dice.choice([0.5, 1]) for model, *_ in models if dice.random() < 0.5}
    inputs = [records for _, read, _ in models for records in read]
    sources = {name: rows for records in inputs for name, rows in records.sources.items()}
    entity = {leaf: frozenset([leaf]) for rows in sources.values() for _, leaf, _ in rows}
    joined = [group for records in inputs for group in records.together]
    for model, _, scores in models:
        joined += [i | j for (i, j), score in scores.items() if score >= thresholds.get(model, 0)]
    for group in joined:
        merged = frozenset().union(*(entity[leaf] for leaf in group))
        entity |= dict.fromkeys(merged, merged)
    blank = {column: None for rows in sources.values() for column in rows[0][2]}
    rows = [(entity[leaf], blank | row) for rows in sources.values() for _, leaf, row in rows]
    step = plans.Resolver(*(m for m, *_ in models), resolver_settings={"thresholds": thresholds})
    return Records(step, rows, sources, list(set(entity.values())))


@pytest.mark.parametrize("seed", range(25))
def test_entities_equal_the_reference(seed):
    dice = random.Random(seed)
    pool = [random_source(dice, name) for name in "abc"]
    for _ in range(3):
        pool += [random_transform(dice, dice.choice(pool[-3:])) for _ in range(dice.randint(0, 2))]
        pool.append(resolved := random_resolver(dice, pool))
        keys = [(key, leaf) for rows in resolved.sources.values() for key, leaf, _ in rows]
        expected = [sorted(k for k, leaf in keys if leaf in group) for group in resolved.together]
        found = {}
        for row in resolved.step.entities().to_pylist():
            found.setdefault(row["root"], []).append(row["key"])
        assert sorted(map(sorted, found.values())) == sorted(expected)
