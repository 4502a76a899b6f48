"""The manual's examples, run as printed on two lists made from the sample's demo."""

import re
from pathlib import Path

import pyarrow as pa

from matchdb_assets import sample
from matchdb_assets.lists import read_list, write_list

MANUAL = Path(__file__).parents[2] / "docs/query/plans.md"
HEADERS = {
    "community.csv": ["Grantee", "Street", "City", "State", "ZIP", "Amount"],
    "family.xlsx": ["org", None, "city", "st", "zip", "paid"],
}


def test_two_messy_lists_are_deduped_linked_and_given_eins(
    bmf_sample, tmp_path, monkeypatch, computed
):
    upstream = bmf_sample.root / "upstream"
    answers = read_list(upstream / sample.DEMO_ANSWERS).to_pylist()
    demo = [list(row.values()) for row in read_list(upstream / sample.DEMO_LIST).to_pylist()]
    known = [(row, truth["true_ein"]) for row, truth in zip(demo, answers, strict=True)]
    known = [(row, ein) for row, ein in known if ein and row[4]][:20]
    assert len(known) == 20
    stranger = ["Quillfeather Zydeco Collective", "1 Nowhere Ln", "Nowhere", "VT", "05001", "5"]
    known.insert(0, (stranger, None))

    def respelled(rows, spell):
        return [([spell(row[0]), *row[1:]], ein) for row, ein in rows]

    lists = {
        "community.csv": known[:16] + respelled(known[:10], lambda name: f" {name.upper()}."),
        "family.xlsx": known[:1] + known[8:] + respelled(known[:1], lambda name: name[:-1]),
    }
    for file, rows in lists.items():
        columns = zip(HEADERS[file], zip(*(row for row, _ in rows), strict=True), strict=True)
        write_list(pa.table({name: cells for name, cells in columns if name}), tmp_path / file)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MATCHDB_DATA", str(bmf_sample.root))

    first, *later = re.findall(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
    exec(first, names := {})

    organizations = names["organizations"]
    found = organizations.eins().to_pylist()
    truth = [ein for rows in lists.values() for _, ein in rows]
    given = [(row["ein"], ein) for row, ein in zip(found, truth, strict=True) if row["ein"]]
    assert len(given) > 0.7 * len(truth)
    assert [pair for pair in given if pair[0] != pair[1]] == []
    roots = {}
    for row, ein in zip(found, truth, strict=True):
        roots.setdefault(ein, set()).add(row["root"])
    assert len(set().union(*roots.values())) == sum(map(len, roots.values()))
    assert all(len(roots[ein]) == 1 for _, ein in known[:16])
    assert organizations.lookup_key("community", ["family"], "1") == {
        "community": ["1", "17"],
        "family": ["1", "15"],
    }
    with organizations.stored()[0] as store:
        assert store.published("grantees").eins() == organizations.eins()
        assert computed(organizations, store) == []
        monkeypatch.setattr("builtins.input", lambda prompt: "A")
        for example in later:
            exec(example, dict(names, __name__="__main__"))
