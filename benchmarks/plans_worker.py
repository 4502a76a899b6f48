"""One timed run of one plan. It imports nothing of ours, so the peer's Python can run it too."""

import importlib
import json
import logging
import re
import sys
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq


def tidy(column):
    return f"trim(regexp_replace(lower({column}), '[^a-z0-9 ]', '', 'g'))"


def nine_steps(lib, a, b):
    """Dedupe one source exactly, then link its entities to the other exactly."""
    deduped = (
        a.clean({"name": tidy("a_name")})
        .dedupe(lib.NaiveDeduper, {"unique_fields": ["name", "a_zip"]})
        .resolve()
    )
    left, right = deduped.clean({"name": tidy("a_name")}), b.clean({"name": tidy("b_name")})
    condition = "l.name = r.name AND l.a_zip = r.b_zip"
    return left.link(right, lib.DeterministicLinker, {"comparisons": [condition]}).resolve()


def layered(lib, a, b):
    """Dedupe and group both sources; link them in rounds and by weight; resolve at a threshold."""
    sides = []
    for source in (a, b):
        name, street, zip_code = source.f(["name", "street", "zip"])
        sides.append(
            source.dedupe(lib.NaiveDeduper, {"unique_fields": [street, zip_code]})
            .resolve()
            .group(
                {
                    "name": tidy(f"min({name})"),
                    "street": f"min({street})",
                    "zip": f"min({zip_code})",
                }
            )
        )
    left, right = sides
    name, street = "l.name = r.name", "l.street = r.street AND l.zip = r.zip"
    rounds = [[f"{name} AND {street}"], [f"{name} AND l.zip = r.zip"]]
    weights = [{"comparison": name, "weight": 1}, {"comparison": street, "weight": 3}]
    by_round = left.link(right, lib.DeterministicLinker, {"comparisons": rounds})
    by_weight = left.link(
        right, lib.WeightedDeterministicLinker, {"weighted_comparisons": weights, "threshold": 0.2}
    )
    return by_round.resolve(by_weight, resolver_settings={"thresholds": {by_weight: 0.5}})


def one_value(lib, a, b):
    """Every row of both sources shares the value that they are deduped and linked on."""
    deduper = a.dedupe(lib.NaiveDeduper, {"unique_fields": ["a_country"]})
    condition = "l.a_country = r.b_country"
    return deduper.resolve(a.link(b, lib.DeterministicLinker, {"comparisons": [condition]}))


PLANS = {plan.__name__: plan for plan in (nine_steps, layered, one_value)}


def main(library, plan, folder):
    folder = Path(folder)
    logging.basicConfig(level=logging.WARNING)
    lib = importlib.import_module(library)
    frames = {n: pa.ipc.open_file(pa.OSFile(f"{folder}/{n}.arrow")).read_all() for n in "ab"}

    wall, cpu = time.perf_counter(), time.process_time()
    store = lib.DuckDBStore(path := folder / f"{library}.{plan}.duckdb")
    sources = [lib.read_dataframe(name, df=frame) for name, frame in frames.items()]
    resolver = PLANS[plan](lib, *sources).collect(store, interactive=False)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    # Unlike getrusage, this figure is not inherited from the process that started us.
    peak = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024

    entities = resolver.entities()
    table = entities.to_arrow() if hasattr(entities, "to_arrow") else entities
    pq.write_table(table, folder / f"{library}.parquet")
    store.close()
    size = path.stat().st_size / 2**20
    print(json.dumps({"wall": wall, "cpu": cpu, "peak": peak, "store": size}))


if __name__ == "__main__":
    main(*sys.argv[1:])
