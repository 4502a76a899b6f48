"""The two pages on sources hold."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

from matchdb_assets.sources import all_sources

ROOT = Path(__file__).parents[2]

BUILD = """
import json
from matchdb_assets import api
from matchdb_assets.catalog import all_tables
from matchdb_assets_tests.builders import rows_of

workspace = api.init("data")
api.pin("state_register", "2026-04", ["charities.csv"], data="data")
names = ("name_compact", "address", "website")
print(json.dumps([rows_of(workspace, all_tables()[name]) for name in names]))
"""


def test_a_declaration_and_a_parser_add_a_source(tmp_path):
    blocks = dict(
        re.findall(
            r"```(\w+)\n(.*?)```", (ROOT / "docs/code/add-a-source.md").read_text(), re.DOTALL
        )
    )
    package = shutil.copytree(ROOT / "matchdb_assets", tmp_path / "matchdb_assets")
    (package / "sources/registry/state_register.py").write_text(blocks["python"])
    (package / "sources/registry/state_register.sql").write_text(blocks["sql"])
    (tmp_path / "charities.csv").write_text(blocks["csv"])
    program = f"import sys; sys.path.append({str(ROOT)!r})\n{BUILD}"
    run = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)
    assert run.returncode == 0, run.stderr.decode()
    [name], [address], [website] = json.loads(run.stdout)
    assert (name["ein"], name["name_raw"]) == ("EIN-01-0000001", "Dover Chess Club")
    assert name["source_mask"] == 256
    assert (address["source"], address["street_raw"]) == ("state_register", "1 Main St")
    assert website["site_key"] == "doverchess.org"


def test_the_page_names_every_source():
    page = (ROOT / "docs/platform/sources.md").read_text()
    assert [name for name in all_sources() if f"`{name}`" not in page] == []


def test_no_two_tags_share_a_bit():
    tags = {source.tag for source in all_sources().values()}
    for bits in ([tag.name_bit for tag in tags], [tag.address_bit for tag in tags]):
        assert sum(bits).bit_count() == sum(map(bool, bits)), sorted(bits)
