"""NCCS's single files. Each is the query in `sql/` that is named after its source."""

from dataclasses import dataclass
from datetime import datetime

from matchdb_assets.core.engine import PARQUET
from matchdb_assets.sample.nation import Nation, script

HOST = "nccsdata.s3.us-east-1.amazonaws.com"


@dataclass(frozen=True)
class File:
    path: str
    version: str
    day: str


FILES = {
    "bmf_unified": File(
        "geocoding/unified-bmf/latest/bmf_unified_geocoded.parquet", "v2026-09-21", "2026-09-21"
    ),
    "bmf_active": File("processed/bmf/2026_01/bmf_2026_01_processed.csv", "2026_01", "2026-01-20"),
    "address_crosswalk": File(
        "crosswalks/address-resolved/latest/address_resolved_crosswalk.parquet",
        "v2026-07",
        "2026-07-20",
    ),
    "ntee_crosswalk": File(
        "crosswalks/ntee-resolved/ntee_resolved_crosswalk.csv", "v2026-09", "2026-09-20"
    ),
    "address_geocoded": File("meta/metadata-address-geocoded.csv", "v2024-05", "2024-05-20"),
    "meta_group_number": File("meta/metadata-group-number.csv", "v2023-09", "2023-09-20"),
    "irs527_related": File("public/pacs/2024-11-POL-ORGS-SCHED-R.csv", "v2024-11-15", "2024-11-15"),
}


def write(source: str, nation: Nation) -> str:
    file = FILES[source]
    nation.publish(
        script(source),
        f"{HOST}/{file.path}",
        datetime.fromisoformat(f"{file.day}T12:00Z"),
        PARQUET if file.path.endswith(".parquet") else "FORMAT csv",
    )
    return file.version
