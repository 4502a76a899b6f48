import subprocess
import sys

import pytest

from matchdb_assets import normalizer
from matchdb_assets.matching.row_kinds import RowKind, row_kind

NAMES = {
    RowKind.GOVERNMENT: """Town of Stowe; Hanover, Town of; The City of Bowling Green, Kentucky;
        Park City; Provo City; Calhoun County Mississippi; San Juan County; State of South Dakota;
        City of Hope, Arkansas; Barre; Champlain Valley Union High School; Seaman USD 345;
        Kirby School District; Minot Housing Authority; Meade County Water District;
        Vermont Department of Health; Penobscot Nation; Moapa Band of Paiutes; Pueblo of Zia""",
    RowKind.CHURCH: "Christ the King Church; Temple Beth-El; St. Mary's Parish; Iglesia Betesda",
    RowKind.BUSINESS: "Acme Paving, L.L.C.; Elm Street Apartments LP",
    RowKind.PERSON: "Brenda Thibeault; William J. Brennan; Dr. Ann Lee; Smith, Susan",
    RowKind.NONE: """Friends of Park City Library; Calhoun County Farm Bureau; City of Hope;
        Hanover High School Boosters; John Smith Foundation; Leadership Crawford County;
        Bishop Guertin High School; Kirby School District Education Foundation; Girls Nation;
        Veterans of Foreign Wars of the United States Dept of Maine; Church Street Marketplace;
        First Church Nursery School; Joshua House; Sandy Hook Promise; Harvest City; Keene""",
}


@pytest.mark.parametrize("kind", NAMES)
def test_a_name_is_called_what_it_is(kind):
    names = [name.strip() for name in NAMES[kind].split(";")]
    is_place = {"PARK CITY", "PROVO", "KEENE", "BARRE"}.__contains__
    found = [row_kind(name, "BARRE", is_place) for name in normalizer.full_names(names)]
    assert dict(zip(names, found, strict=True)) == dict.fromkeys(names, kind)


def test_an_ordinary_name_loads_no_lists_of_people():
    code = (
        "import sys; from matchdb_assets.matching.row_kinds import row_kind;"
        "row_kind('VERMONT FOODBANK', '', bool); assert 'faker' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
