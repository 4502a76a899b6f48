"""`compile` of a published edition copies its rows."""

import json

import pytest

from matchdb_assets import api
from matchdb_assets.query import compiling
from matchdb_assets_tests.compiled import compile_afresh


@pytest.mark.parametrize("label", ["active-legal", "unified-observed"])
def test_a_copied_edition_has_the_files_of_a_compiled_one(bmf_sample, tmp_path, monkeypatch, label):
    fresh = compile_afresh(label, tmp_path / "fresh", bmf_sample.root)
    monkeypatch.delattr(compiling, "_write_files")
    copied = api.compile_reference(label, tmp_path / "copied", data=bmf_sample.root)

    assert copied | {"folder": ""} == fresh | {"folder": ""}
    stamps = [json.loads(path.read_bytes()) for path in tmp_path.glob("*/stamp.json")]
    assert stamps[0]["files"] == stamps[1]["files"]
