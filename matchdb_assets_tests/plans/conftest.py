import logging
import re

import pyarrow as pa
import pytest

from matchdb_assets import plans


@pytest.fixture(autouse=True)
def store():
    """Every test has an empty default store, and none touches the user's cache."""
    with plans.DuckDBStore() as store:
        plans.set_default_store(store)
        yield store
    plans.set_default_store(None)


@pytest.fixture
def source():
    """Build a source from columns. Its keys are <name>1, <name>2 and so on."""

    def build(name, /, **columns):
        keys = [f"{name}{i + 1}" for i in range(len(next(iter(columns.values()))))]
        return plans.read_dataframe(name, df=pa.table({"id": keys, **columns}))

    return build


@pytest.fixture
def a(source):
    return source("a", name=["Elks", "ELKS", "Moose", None], city=["Ada", "Bay", "Ada", "Cay"])


@pytest.fixture
def b(source):
    return source("b", title=["elks", "moose", "lions"], town=["Bay", "Dee", "Cay"])


@pytest.fixture
def deduped(a):
    return a.clean({"name": "lower(a_name)"}).dedupe("NaiveDeduper", {"unique_fields": ["name"]})


@pytest.fixture
def linked(deduped, b):
    """Seven steps: a is deduped, and then linked to b."""
    same = {"comparisons": "lower(l.a_name) = r.b_title"}
    return deduped.resolve().link(b, plans.DeterministicLinker, same).resolve()


@pytest.fixture
def groups():
    """A resolver's entities of several keys, as in ['a1 a2', 'a3 b2']."""

    def read(resolver):
        keys = {}
        for row in resolver.entities().to_pylist():
            keys.setdefault(row["root"], []).append(row["key"])
        return sorted(" ".join(sorted(each)) for each in keys.values() if len(each) > 1)

    return read


@pytest.fixture
def computed(caplog):
    """Collect a plan, and return the positions of the steps that did any work."""

    def collect(plan, store=None):
        caplog.clear()
        with caplog.at_level(logging.INFO, "matchdb_assets.plans"):
            plan.collect(store, interactive=False)
        return [int(n) for n in re.findall(r"\[step (\d+)\] (?:Ran|Refreshed)", caplog.text)]

    return collect
