import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matchdb_assets.people.names import NOTABLE, parse_name
from matchdb_assets.people.titles import standard_title


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("Ann Roe", "|ANN||ROE|"),
        ("ROE, ANN B.", "|ANN|B|ROE|"),
        ("ROE ANN B", "|ANN|B|ROE|"),
        ("MOORE SHARON", "|SHARON||MOORE|"),
        ("James Mark", "|JAMES||MARK|"),
        ("Roe Jr., John", "|JOHN||ROE|JR"),
        ("Roe, John, Jr.", "|JOHN||ROE|JR"),
        ("John Roe, III, Esq.", "|JOHN||ROE|III"),
        ("JOHN ROE 3RD", "|JOHN||ROE|III"),
        ("SR MARY ROE", "SR|MARY||ROE|"),
        ("The Very Rev. Dr. J.R. O'Neil", "REV|J|R|ONEIL|"),
        ("Dr.Ann Roe, M.D., Ph.D.", "DR|ANN||ROE|"),
        ("JOHN M D ROE", "|JOHN|M D|ROE|"),
        ("JOHN D O NEIL", "|JOHN|D O|NEIL|"),
        ("Dr. Roe", "DR|||ROE|"),
        ("ANH T DO", "|ANH|T|DO|"),
        ("ANN ROE DO", "|ANN||ROE|"),
        ("Ann Roe CAC", "|ANN||ROE|"),
        ("José María de la Peña", "|JOSE|MARIA|DE LA PENA|"),
        ("De la Cruz, Ana", "|ANA||DE LA CRUZ|"),
        ("Ann Park - Okafor", "|ANN||PARK-OKAFOR|"),
        ('Robert "Bob" Roe (thru 6/30)', "|ROBERT||ROE|"),
        ("TREASURER ANN ROE", "|ANN||ROE|"),
        ("Vice President: Ann Roe", "|ANN||ROE|"),
        ("ANN ROE - CO-CHAIR", "|ANN||ROE|"),
        ("ANN ROE-THRU 518", "|ANN||ROE|"),
        ("ANN ROERESIGNED MAY 2014", "|ANN||ROE|"),
        ("ANN ROE SEE SCHEDULE O", "|ANN||ROE|"),
        ("12 ANN ROE 2018", "|ANN||ROE|"),
        ("ANN B MAY", "|ANN|B|MAY|"),
        ("LIZ BANK", "|LIZ||BANK|"),
        ("MATT SEE", "|MATT||SEE|"),
        ("BISHOP ROE", "|BISHOP||ROE|"),
        ("SUE-ANN LUKE NON-VOTING", "|SUE-ANN||LUKE|"),
        ("Юлия Шилд", "|ЮЛИЯ||ШИЛД|"),
        ("\uff21nn Roe", "|ANN||ROE|"),
        ("NA LI", "|NA||LI|"),
    ],
)
def test_parts(text, parts):
    name = parse_name(text)
    assert (name.kind, "|".join(part or "" for part in name[1:6])) == ("person", parts)


@pytest.mark.parametrize(
    ("kind", "texts"),
    {
        "placeholder": ["VACANT", "See Schedule O", "N/A", "0", "-", "President", "same as above"],
        "institution": ["Harbor Trust Co.", "Bank of America", "Roe & Doe LLP", "Wells Fargo"],
        "several_people": ["Fred and Kim Roe"],
    }.items(),
)
def test_entries_that_are_not_one_person(kind, texts):
    assert {text: parse_name(text).kind for text in texts} == dict.fromkeys(texts, kind)


def test_gender_comes_from_the_honorific_then_the_first_name():
    texts = ["Mark Roe", "Mary Roe", "Pat Roe", "Mrs John Roe"]
    assert [parse_name(text).gender for text in texts] == ["M", "F", None, "F"]


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("Vice-Preside", "VICE PRESIDENT"),
        ("EXECUTIVE DI", "EXECUTIVE DIRECTOR"),
        ("Director/Treasurer", "TREASURER"),
        ("President & CEO", "CEO"),
        ("Immediate Past President", "PAST PRESIDENT"),
        ("Sec/Treas", "SECRETARY-TREASURER"),
        ("Trustee", "BOARD MEMBER"),
        ("Historian", "OTHER"),
        ("-", None),
    ],
)
def test_standard_titles(text, title):
    assert standard_title(text) == title


WORD = st.sampled_from(sorted(NOTABLE)) | st.sampled_from(["ANN", "J", "DE", ",", "-", "1", "MAY"])


@settings(max_examples=600)
@given(st.text() | st.lists(WORD, max_size=6).map(" ".join))
def test_any_text_is_a_person_with_a_surname_or_is_named_as_something_else(text):
    name = parse_name(text)
    assert bool(name.last) == (name.kind == "person")
    standard_title(text)
