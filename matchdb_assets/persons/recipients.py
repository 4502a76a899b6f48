"""Reading a recipient's name: whether it may be a person's, and what of it may be published.

Filers put organizations in the field for persons and persons in the field for businesses, so the
words must tell. Where they leave doubt, SQL asks the rest of the line and of the return.
"""

import re
import tomllib
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from matchdb_assets.core.text import light_key
from matchdb_assets.persons import lexicon
from matchdb_assets.persons.names import parse_name
from matchdb_assets.persons.vocabulary import (
    COMMON_GIVEN_NAMES,
    INSTITUTIONS,
    NICKNAMES,
    SUFFIXES,
    SURNAMES,
    is_given,
    is_known,
    leaning,
)

HERE = Path(__file__).parent
WORDS = {
    name: frozenset(text.split())
    for name, text in tomllib.loads((HERE / "recipient_words.toml").read_text("utf-8")).items()
}
TELLING = (INSTITUTIONS - SURNAMES - WORDS["personal"]) | WORDS["organizations"]
ORDINARY = WORDS["ordinary"]
TITLES = (INSTITUTIONS - {"FAMILY", "MEDICAL"}) | {"ENDOWED", "AWARD", "CHAIR", "HOUSE"}
# Words that say what an institution is, and not which.
GENERIC = TELLING | WORDS["generic"] | WORDS["colleges"]
ENGLISH = GENERIC | ORDINARY | WORDS["fillers"] | frozenset(lexicon.english()["word"].to_pylist())

# Whom it is for, or who opens the mail. The IRS's schema drops a name's slashes, commas and colons.
ASIDE = re.compile(
    r"(?i)\(?(?:\b(?:C/O|C O|ATTN\w*|ATTENTION:|F/?B/?O|F B O|OBO|(?:FOR THE )?BENEFIT OF"
    r"|ON BEHALF OF|IN (?:MEMORY|HONOR|CARE) OF)(?!\w)|(?<!\d)%).*"
)
# After a school, CO is C/O too.
SCHOOL_CARE_OF = re.compile(r"(?i)(.*\b(?:UNIV\w*|COLLEGE)\b.*?) CO\b(.*)")
# In a street, up to where the address begins or goes on.
CARE_OF = re.compile(
    r"(?i)(?:\b(?:C/O|C O|ATTN|ATTENTION|F/?B/?O|F B O)\b|%)(\D*?)(\bP\.? ?O\.? BOX|\bBOX|\d|$)"
)
# What may stand before a person's name.
ROLE = re.compile(r"(?i)^(CO|MS|.*\b(CEO|DIRECTOR|PRESIDENT|TREASURER|SECRETARY|CHAIR\w*)) ")
# A name that is whole, and what follows it.
TRAILING = re.compile(
    r"(?i)(.+ (?:INC|ASSOCIATION|FOUNDATION|SOCIETY|MEMORIAL|MINISTRY)) (?!OF |IN |AT |AND )(.+)"
)
BENEFICIARY = re.compile(r"(?i)\(?\b(?:F/?B/?O|F B O)\b.*")
# Words before a whole street address, which may be the name of whoever lives there.
STREET_LEAD = re.compile(
    r"(?i)(?!\D*\w (STREET|AVE|AVENUE|DR|PLACE|SQUARE|BUILDING)\b|RUA |CALLE )"
    r"\D+?(?= \d+\w* [a-z]| P\.? ?O\.? BOX|$)"
)
PIECES = re.compile(r"(?i)( ?- | -|--| ?[(/;:]|, | FOR | CO |(?<=[a-z]{4})-(?=[a-z]+ [a-z]))")
OFFICE = re.compile(r"(?i)\b(OFFICE|DEPT|FINANCIAL AID|BURSARS?|CASHIERS?|GIFT PROCESSING)\b")
PLACEHOLDER = re.compile(
    r"(PLEASE )?(SEE|REFER TO)( .*)? (ATT\w*|STATEMENTS?|STMT|SCH\w*|LIST\w*|EXHIBIT|PART|BELOW"
    r"|ABOVE|SUPP\w*|FOOTNOTE|NOTE|PDF|DETAILS?|ADD\w*|APPENDIX|EXPLANATION|PAGE)\b.*"
    r"|(.* )?(ATTACHED|ATCH|HIPAA|(UP)?ON REQUEST|WITHHELD|REDACTED|AVAILABLE (AT|FROM))\b.*"
    r"|(.* )?(ON FILE|(KEPT|MAINTAINED|RETAINED) (AT|BY|IN|ON))\b.*"
    r"|(LIST|LISTING|DETAILS?|DETAILED) (IS|OF|ON|AVAILABLE|LIST\w*)\b.*|CONTACT .*(LIST|DETAILS?)"
    r"|(VARIOUS|MISC|MISCELLANEOUS|NUMEROUS|SUNDRY)\b.*|N ?A|X*|[\d ]+"
)
# In a purpose, what follows these is a person, however rare the name, unless it is plain English.
HONOURED = re.compile(
    r"(?i)(\b(?:(?:MEMORY|HONOU?R|BEHALF) OF|(?:SCHOLARSHIP|TUITION|STIPEND|FELLOWSHIP|RENT|BILLS?"
    r"|EXPENSES|ASSISTANCE) ?(?:FOR|TO|OF|[-:(])) *)((?:[^\W\d_][\w'.-]*+,? *){2,3})"
    r"(?=$|[;()\d]|- |(?:OF|FROM|IN|AT) )"
)
# The start of a word that a narrow field has cut short.
CUT_SHORT = ("FOUNDA", "ASSOCI", "UNIVERS", "MINISTR", "NEIGHBORHO", "COMMUNIT", "INTERNATI")
SCHOOLS = frozenset({"SCHOOL", "ACADEMY"})
COMPASS = ("NORTH", "SOUTH", "EAST", "WEST", "CENTRAL")
WITHHELD = "[name]"
# Where a person who is withheld lives.
WHEREABOUTS = re.compile(r"(?i)(?<=\[name\]),? +((OF|FROM|IN|AT) |\d+ [a-z]).*")
WORD = re.compile(r"[^\W\d_][\w'\u2019-]*")

# `doubtful` has no telling word; `near` is such a name, with a given name in it or only surnames.
Shape = Literal["organization", "doubtful", "near", "personal", "placeholder"]
# Whether a person's name stands beside the whole name of a school.
Student = Literal["none", "possible", "likely"]


class Recipient(NamedTuple):
    shape: Shape
    # Both lines, less any other person whom they name.
    shown: str
    # That, less an office within the organization.
    asked: str
    student: Student
    # The words of `shown` that are not generic. A person's name would be among them.
    own_words: list[str]
    # Such words that were written and are not shown.
    dropped_words: list[str]
    # Whether a given name and a surname stand in it, as they do in MARY BALDWIN COLLEGE.
    has_person: bool
    # Whether it named someone whom the grant is for, or who receives it, and so maybe at home.
    is_for_another: bool


def read_recipient(name_1: str, name_2: str) -> Recipient:
    shape, shown, asked = _read(name_1, name_2)
    words, written = _words(shown), f"{name_1} {name_2}".strip()
    dropped = [w for w in _words(written) if w not in words and w not in ENGLISH]
    is_organization = shape == "organization"
    return Recipient(
        shape,
        shown,
        asked,
        student(words) if is_organization else "none",
        words if shape == "personal" else list(filter(is_own, words)),
        dropped,
        is_organization and has_person(shown),
        bool(dropped) and not re.search(r"(?i)\bATT(N|ENTION)", written),
    )


def _read(name_1: str, name_2: str) -> tuple[Shape, str, str]:
    if (found := SCHOOL_CARE_OF.fullmatch(name_1)) and TELLING.isdisjoint(
        _words(f"{found[2]} {name_2}")
    ):
        name_1, name_2 = found[1], ""
    first = ASIDE.sub("", name_1).strip(" ,-")
    # An aside on the first line runs on into the second, unless the name is there.
    second = ASIDE.sub("", name_2).strip(" ,-") if first in ("", name_1) else ""
    if second and light_key(second) in light_key(first):
        second = ""
    if not first:
        first, second = second, ""
    whole = uncut = f"{first} {second}".strip()
    if name_1 and not whole:
        return "personal", "", ""
    if _is_placeholder(whole):
        return "placeholder", _plain_words(whole), ""
    lead, *rest = PIECES.split(first)
    if _is_personal(lead) and (rest or not _goes_on(second)):
        return "personal", whole, whole
    first = lead + "".join(
        mark + piece
        for mark, piece in zip(rest[::2], rest[1::2], strict=True)
        if not _is_personal(piece)
    )
    second = "" if _is_personal(ROLE.sub("", second)) else second
    whole = f"{first} {second}".strip()
    if (found := TRAILING.fullmatch(whole)) and _is_contact(ROLE.sub("", found[2])):
        first = whole = found[1]
    if whole != uncut and _is_placeholder(whole):
        return "placeholder", whole, ""
    return _shape(whole), whole, first if OFFICE.search(second) else whole


def street_shown(street: str) -> str:
    """Less anyone in whose care it is, unless that is an organization."""

    def shown(found: re.Match[str]) -> str:
        words = _words(found[1])
        return found[0] if not words or _has_telling_word(words) else found[2]

    lead = STREET_LEAD.match(street)
    if lead and _is_personal(ROLE.sub("", lead[0])) and not CARE_OF.search(lead[0]):
        street = street[lead.end() :]
    return CARE_OF.sub(shown, street).strip(" ,-")


def purpose_shown(purpose: str) -> str:
    def shown(found: re.Match[str]) -> str:
        words = _words(found[2])
        is_plain = any(w in GENERIC or (w in ORDINARY and not is_known(w)) for w in words)
        last = words[-1] if len(words) > 1 else ""
        is_surname = is_known(last) or not last.endswith(("S", "ING", "ION", "ED", "AL", "TY"))
        is_named = last and is_surname and not (is_plain or last in ENGLISH)
        return found[0].replace(found[2].rstrip(",. "), WITHHELD) if is_named else found[0]

    text = HONOURED.sub(shown, BENEFICIARY.sub(f"FBO {WITHHELD}", purpose))
    return WHEREABOUTS.sub("", _without_persons(text))


@lru_cache(maxsize=64)
def _words(text: str) -> list[str]:
    """Rule after rule asks for those of one name."""
    return light_key(text).split()


def _plain_words(placeholder: str) -> str:
    """Two words that no placeholder needs could be a person's name."""
    odd = {word for word in WORD.findall(placeholder) if not ENGLISH.issuperset(_words(word))}
    if sum(len(word) > 1 for word in odd) < 2:
        return _without_persons(placeholder)
    return WORD.sub(lambda found: WITHHELD if found[0] in odd else found[0], placeholder)


def _is_placeholder(name: str) -> bool:
    """It points elsewhere, or has only words that would do for any recipient."""
    key = " ".join(_words(name))
    if not (key or name.isascii()):
        return False
    words = [word for word in key.split() if len(word) > 1 and not word[0].isdigit()]
    # GRANT SMALL is somebody.
    is_name = len(words) == 2 and all(map(is_known, words))
    is_filler = bool(words) and WORDS["fillers"].issuperset(words) and not is_name
    return is_filler or bool(PLACEHOLDER.fullmatch(key))


def is_own(word: str) -> bool:
    return not (word in GENERIC or word.startswith(CUT_SHORT))


def is_telling(word: str) -> bool:
    return word in TELLING or word.startswith(CUT_SHORT)


def is_college(word: str) -> bool:
    return word in WORDS["colleges"] or word.startswith("UNIVE")


def has_person(name: str) -> bool:
    return _without_persons(name, in_titles=True) != name


def student(words: list[str]) -> Student:
    """ANN LEE DOVER COLLEGE, or UNIVERSITY OF DOVER ANN LEE; but not ANN B LEE COLLEGE OF LAW."""
    has_college = any(map(is_college, words))
    # A year, or an initial within a name, is no further word.
    words = [word for n, word in enumerate(words) if word.isalpha() and (len(word) > 1 or n == 0)]
    own = [word for word in words if is_own(word) or word.startswith(COMPASS)]
    if len(own) < 3 or (not has_college and SCHOOLS.isdisjoint(words)):
        return "none"
    ends = [
        pair
        for pair in (words[:2], words[-2:])
        if all(is_own(w) and (w not in ENGLISH or is_known(w)) for w in pair)
        and pair[0] not in WORDS["openers"]
    ]
    has_given = any(_is_given(pair[0]) for pair in ends)
    if has_college and ends:
        return "likely" if has_given else "possible"
    return "possible" if has_given else "none"


def _goes_on(second: str) -> bool:
    """Whether a second line ends a name, as in ANN LEE, MEMORIAL FUND; not so a school's."""
    words = _words(second)
    return (
        bool(words) and (words[0] in TELLING or words[0] in INSTITUTIONS) and "OF" not in words[:2]
    )


def _has_telling_word(words: list[str]) -> bool:
    long = [word for word in words if len(word) > 1]
    # CHRIS KITCHEN and CHARITY HENNING, but not CALVIN COLLEGE.
    if len(long) == 2 and may_be_given(long[0]) and is_known(long[1]):
        return long[1] in WORDS["no_surnames"]
    is_styled = words[-1] == "FAMILY" or not WORDS["titles"].isdisjoint(words[1:2])
    is_opened = words[0] in WORDS["openers"] and not is_styled
    is_closed = len(long) > 2 and words[-1] in WORDS["closers"]
    return is_opened or is_closed or any(map(is_telling, words))


def may_be_given(word: str) -> bool:
    return is_known(word) and leaning(word) > 0


def _is_given(word: str) -> bool:
    return is_given(word) and word not in ORDINARY


def _is_personal(text: str) -> bool:
    # A double surname is one word, whatever its second half.
    words = _words(re.sub(r"-\w+$", "", text) if text.count(" ") == 1 else text)
    if not 1 < len(words) < 8 or _has_telling_word(words):
        return False
    is_family = words[-1] == "FAMILY" and words[-2] not in ORDINARY
    if is_family or words[:2] == ["ESTATE", "OF"] or not WORDS["titles"].isdisjoint(words[:2]):
        return True
    names = [word for word in words if len(word) > 1 and word not in WORDS["personal"]]
    if not any(map(_is_given, names)) or parse_name(text).kind in ("institution", "placeholder"):
        return False
    return (_is_given(names[0]) and len(names) < 4) or (
        len(names) > 1 and all(map(is_known, names))
    )


def is_only_a_person(name: str) -> bool:
    """What is withheld errs towards a person. This errs the other way: JOSHUA HOUSE is nobody."""
    styles = (WORDS["titles"], SUFFIXES, {"AND"})
    words = [w for w in _words(name) if len(w) > 1 and not any(w in each for each in styles)]
    return (
        len(words) > 1
        and all(map(is_known, words))
        and all(map(may_be_given, words[1:-1]))
        and not any(words[-1] in each for each in (GENERIC, WORDS["closers"], WORDS["places"]))
        and WORDS["saints"].isdisjoint(words)
        and _is_personal(name)
    )


def _is_contact(text: str) -> bool:
    words = _words(text)
    is_familiar = len(words) == 2 and words[0] in NICKNAMES and ENGLISH.isdisjoint(words)
    return is_familiar or _is_personal(text)


def _shape(name: str) -> Shape:
    words = _words(name)
    if words and _has_telling_word(words):
        return "organization"
    if words and parse_name(name).kind == "institution":
        # GRACE CHURCH may be somebody's name.
        return "doubtful" if len(words) == 2 else "organization"
    is_near = len(words) > 1 and (any(map(may_be_given, words)) or all(map(is_known, words)))
    has_initial = 1 < len(words) < 4 and any(len(w) == 1 and w > "A" for w in words[:-1])
    return "near" if is_near or has_initial else "doubtful"


def _is_middle(word: str) -> bool:
    return len(word) == 1 or (may_be_given(word) and word not in ORDINARY)


@lru_cache(maxsize=2**16)
def _word_key(word: str) -> str:
    return light_key(word).replace(" ", "-")


@lru_cache(maxsize=2**16)
def may_open_name(word: str) -> bool:
    return is_given(key := _word_key(word)) or key in COMMON_GIVEN_NAMES


def _without_persons(text: str, in_titles: bool = False) -> str:
    """Withhold each given name with its surname. Not `in_titles`, spare THE ANN LEE FUND."""
    if not any(map(may_open_name, WORD.findall(text))):
        return text
    found = list(WORD.finditer(text))
    words = [_word_key(each[0]) for each in found]
    spans: list[tuple[int, int]] = []
    place = 0
    while place < len(words) - 1:
        end = place + 1
        # BRUCE is a surname too, so it takes a surname after it.
        starts_name = _is_given(words[place]) or (
            words[place] in COMMON_GIVEN_NAMES
            and words[end] in SURNAMES
            and ENGLISH.isdisjoint(words[place : end + 1])
        )
        if starts_name and WORDS["saints"].isdisjoint(words[place - 1 : place]):
            while end < len(words) - 1 and _is_middle(words[end]):
                end += 1
            end -= words[end] in ORDINARY or words[end] in GENERIC
            is_title = end + 1 < len(words) and words[end + 1] in TITLES and not in_titles
            if end > place and not is_title:
                # KEN AND SUSAN LEE
                is_couple = words[place - 1 : place] == ["AND"] and place > 1
                first = place - 2 * (is_couple and _is_given(words[place - 2]))
                start = max(found[first].start(), spans[-1][1] if spans else 0)
                spans.append((start, found[end].end()))
        place = max(end, place + 1)
    for start, stop in reversed(spans):
        text = text[:start] + WITHHELD + text[stop:]
    return text
