"""What a name is made of. A cell may hold two names, a note, or a unit and its host."""

import re
from collections.abc import Callable, Iterator
from enum import IntEnum

from matchdb_assets.matching.words import TELLING, Kind, kind_of, words_of


class Scope(IntEnum):
    """How much of the cell a reading is."""

    # All of one name.
    WHOLE = 0
    # A piece that punctuation sets off.
    PART = 1
    # The body that the cell says its unit or project belongs to.
    HOST = 2
    # The college that the cell seems to name a part of.
    COLLEGE = 3
    # A college's name without the town that follows it.
    CAMPUS = 4


_CARE_OF = re.compile(r"[ ,(]+(?:C/O|ATTN|IN CARE OF)\b.*")
# The index splits its names at this too, so DuckDB must be able to read it.
OTHER_NAME = re.compile(
    r"[ ,(]+(?:D[./]?B[./]?A|[AF][./]?K[./]?A|T/A|(?:DOING BUSINESS|OPERATING) AS"
    r"|FORMERLY(?: KNOWN AS)?)\b[.:]? *"
)
# The number of a housing project, or of an account.
_CODE = re.compile(
    r"[ ,(/-]+(?:(?:HUD|FHA) )?(?:PROJECT )?(?:NO\.? ?|NUMBER |# ?)?"
    r"(?:\d{3}-? ?[A-Z]{2}-? ?\d{3}|\d{3}-[A-Z]{2}-?\w{3}|\d{3}-[\dA-Z]{2,}-?\d{3,}|\d{7,}).*"
)
_NOTE = re.compile(r" *\(([^()]*)(?:\)|$)")
_TELLING_NOTE = re.compile(
    r"\b(?:PHASE|POST|LODGE|LOCAL|UNIT|CLUB|NO|FDN|FUND$)\b|^#? ?\d{1,5}$|^[A-Z]$"
)
_HOST_FIRST = re.compile(
    r"[ ,(-]+(?:F[./]?B[./]?O|FOR (?:THE )?BENEFIT OF"
    r"|(?:AS )?FISCAL (?:SPONSOR|AGENT) (?:FOR|OF))\b[.:]? *"
)
_HOST_LAST = re.compile(
    r"[ ,(-]+(?:AN? (?:FISCALLY )?(?:SPONSORED )?(?:PROJECT|PROGRAM|DIVISION|MINISTRY|INITIATIVE|"
    r"SERVICE|UNIT) OF|(?:FISCALLY )?SPONSORED BY|FISCAL (?:SPONSOR|AGENT):?) +"
)
# X GREATER NEW YORK DIVISION.
_OFFICE = re.compile(r" (?:DIVISION|REGION|OFFICE)$")
_BEFORE_AREA = re.compile(r"(?:,| -| OF| THE| GREATER| CENTRAL| (?:NORTH|SOUTH|EAST|WEST)\w*)+$")
# The IRS sometimes keys a space for this apostrophe: O BRIEN.
_ELISION = re.compile(r"\b([A-Z])['\u2019](?=[A-Z]{2})")
_FORM = re.compile(r",? (?:INC|LLC|LTD|CORP|INCORPORATED)\b\.?|, THE$")
# What follows a name's INC is often a second name, or a building's.
_AFTER_FORM = re.compile(
    r"(?<=\w{3}),? (?:INC|LLC|INCORPORATED)\.?,? (?:AND |& )?(?=\w+ \w)(?!OF )"
)
# E-filed returns write c/o as CO.
_BREAK = re.compile(
    r" ?- | -|, | ?/ ?|: |(?<=\w{4}) CO (?=\w)(?!OF )| AT (?=.*(?:UNIVERSITY|COLLEGE))"
)
# Most cells are one plain name, and one scan shows it.
_STRUCTURED = re.compile(
    r"[,(/:.]|\b\w['\u2019]\w\w| -|- |\d{3}| (?:DIVISION|REGION|OFFICE)$"
    r"| (?:DBA|[AF]KA|DOING|FORMERLY|ATTN|CARE|FBO|BENEFIT|FISCAL|SPONSORED|AN?|CO|AT"
    r"|INC|LLC|OPERATING) "
)
_SCHOOL = re.compile(
    r"^(?:THE )?(\w+(?: \w+)?) (?:(?:GRADUATE )?(?:SCHOOL|DEPARTMENT|OFFICE) OF"
    r"|(?:LAW|MEDICAL|DIVINITY|BUSINESS|GRADUATE) SCHOOL)\b"
)
_NO_ASIDE = (TELLING | Kind.UNIT | Kind.NUMBER | Kind.GREEK).value
_CAMPUS, _DEPARTMENT, _STATE = Kind.CAMPUS.value, Kind.DEPARTMENT.value, Kind.STATE.value
MOST_PARTS = 3
REPEAT = 14


def read(name: str, is_place: Callable[[str], bool]) -> list[tuple[str, Scope]]:
    """The ways to read a name in capitals, the whole of it first."""
    if not _STRUCTURED.search(name) and name[:REPEAT] not in name[REPEAT:]:
        return [(name, Scope.WHOLE)]
    cell = _CARE_OF.sub("", name)
    names = OTHER_NAME.split(cell)[:MOST_PARTS]
    bare = _NOTE.sub(lambda note: note[0] if _tells(note[1]) else "", _CODE.sub("", names[0]))
    # Forms with two name lines are often filled with the same name twice.
    again = cell.find(cell[:REPEAT], REPEAT)
    wholes = [cell, *names, bare, cell[: max(again, 0)]]
    wholes.append(_ELISION.sub(r"\1 ", bare))
    readings = [(text.strip(), Scope.WHOLE) for text in wholes]
    readings += _parts(names[0], bare, is_place)
    return [reading for reading in dict.fromkeys(readings) if reading[0]] or [("", Scope.WHOLE)]


def _parts(name: str, bare: str, is_place: Callable[[str], bool]) -> Iterator[tuple[str, Scope]]:
    if len(sides := _HOST_FIRST.split(name, 1)) == 2:
        yield sides[0], Scope.HOST
    elif len(sides := _HOST_LAST.split(name, 1)) == 2:
        yield from ((sides[0], Scope.PART), (sides[1], Scope.HOST))
    elif office := _OFFICE.search(bare):
        words = bare[: office.start()].split()
        cuts = (n for n in range(2, len(words)) if is_place(" ".join(words[n:])))
        if cut := next(cuts, 0):
            yield _BEFORE_AREA.sub("", " ".join(words[:cut])), Scope.HOST
    elif len(parts := _BREAK.split(_FORM.sub("", _AFTER_FORM.sub(", ", bare)), MOST_PARTS)) > 1:
        for place, part in enumerate(parts):
            others = parts[:place] + parts[place + 1 :]
            is_name = place == 0 or (" " in part and not is_place(part))
            if is_name and not any(map(_tells, others)) and not all(map(is_place, others)):
                if not _kinds(_roughly(part)) & _CAMPUS:
                    yield part, Scope.PART
                elif place == 0 or _kinds(_roughly(" ".join(others))) & _DEPARTMENT:
                    yield part, Scope.HOST


def colleges(name_full: str, words: str, place_words: str) -> list[tuple[str, Scope]]:
    """The words of each college that a name may be a school, office or campus of."""
    if school := _SCHOOL.match(name_full):
        host = words_of(school[1])
        if not _kinds(host) & (_CAMPUS | _STATE) and not _kinds(words) & _NO_ASIDE:
            return [(f"{host} {word}", Scope.COLLEGE) for word in ("UNIVERSITY", "COLLEGE")]
    if "UNIVERSITY" not in words and "COLLEGE " not in words:
        return []
    each, found = words.split(), []
    campus = next((n for n, word in enumerate(each) if kind_of(word) & _CAMPUS), len(each))
    for end in [campus + 1] if campus else [2, 3]:
        rest = " ".join(word for word in each[end:] if word not in (*place_words.split(), "AT"))
        is_part = not rest or _kinds(rest) & _DEPARTMENT
        if each[end:] and is_part and not _kinds(rest) & _NO_ASIDE:
            found.append((" ".join(each[:end]), Scope.COLLEGE if rest else Scope.CAMPUS))
    return found


def _tells(text: str) -> bool:
    """Whether an aside tells a body from its relatives, and so cannot be left out."""
    kinds = _kinds(_roughly(f"X {text}"))
    is_short = len(text.split()) <= 2 and "/" not in text
    return bool(
        _TELLING_NOTE.search(text)
        or kinds & (_NO_ASIDE if is_short else (TELLING | Kind.UNIT).value)
    )


def _roughly(text: str) -> str:
    return words_of(" ".join(re.findall("[A-Z0-9]+", text.replace("'", ""))))


def _kinds(words: str) -> int:
    kinds = 0
    for word in words.split():
        kinds |= kind_of(word)
    return kinds
