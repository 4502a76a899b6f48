from pathlib import Path

from matchdb_assets import api
from matchdb_assets.catalog import installed_schema
from matchdb_assets.dictionary import dictionary


def test_the_dictionary_is_up_to_date():
    page = Path(__file__).parents[1] / "docs/query/dictionary.md"
    assert page.read_text(encoding="utf-8") == dictionary(), "Run `make docs`."


def test_every_table_has_the_columns_and_types_that_it_declares(full_sample):
    columns = api.sql(
        """SELECT table_name, column_name, data_type FROM information_schema.columns
           WHERE table_schema = 'main' ORDER BY table_name, ordinal_position""",
        data=full_sample.root,
    )
    found = {
        (t, c, kind.replace('"', ""))
        for t, c, kind in zip(*columns.to_pydict().values(), strict=True)
    }
    declared = {
        (name, c.name, c.type)
        for name, t in installed_schema().queryable.items()
        for c in t.columns
    }
    assert found == declared
