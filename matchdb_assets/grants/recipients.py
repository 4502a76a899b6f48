"""Reading a recipient's name: whether it may be a person's, and what of it may be published.

Filers put organizations in the field for persons and persons in the field for businesses, so the
words must tell. Where they leave doubt, `line.sql` asks the rest of the return.
"""

import re
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from matchdb_assets.core.text import light_key
from matchdb_assets.people.names import parse_name
from matchdb_assets.people.vocabulary import INSTITUTIONS, SURNAMES, is_given, is_known, leaning
from matchdb_assets.tables.vocabulary import word_lists

WORDS = {k: frozenset(v) for k, v in word_lists(Path(__file__).with_name("words.toml")).items()}
TELLING = (INSTITUTIONS - SURNAMES - WORDS["personal"]) | WORDS["organizations"]
ORDINARY = WORDS["ordinary"]
TITLES = (INSTITUTIONS - {"FAMILY", "MEDICAL"}) | {"ENDOWED", "AWARD", "CHAIR", "HOUSE"}

# Whom it is for, or who opens the mail. The IRS's schema drops a name's slashes, commas and colons.
ASIDE = re.compile(
    r"(?i)\(?(?:\b(?:C/O|C O|ATTN\w*|ATTENTION:|F/?B/?O|F B O|OBO|(?:FOR THE )?BENEFIT OF"
    r"|ON BEHALF OF|IN (?:MEMORY|HONOR|CARE) OF)(?!\w)|(?<!\d)%).*"
)
BENEFICIARY = re.compile(r"(?i)\(?\b(?:F/?B/?O|F B O)\b.*")
PIECES = re.compile(r"(?i)( ?- | -|--| ?[(/;:]|, | FOR | CO |(?<=[a-z]{4})-(?=[a-z]+ [a-z]))")
OFFICE = re.compile(r"(?i)\b(OFFICE|DEPT|FINANCIAL AID|BURSARS?|CASHIERS?|GIFT PROCESSING)\b")
PLACEHOLDER = re.compile(
    r"(PLEASE )?(SEE|REFER TO)( .*)? (ATT\w*|STATEMENTS?|STMT|SCH\w*|LIST\w*|EXHIBIT|PART|BELOW"
    r"|ABOVE|SUPP\w*|FOOTNOTE|NOTE|PDF|DETAILS?|ADDITIONAL|PAGE)\b.*"
    r"|(.* )?(ATTACHED|ATCH|HIPAA)\b.*|(VARIOUS|MISC|MISCELLANEOUS|NUMEROUS)\b.*"
    r"|(STATEMENT|STMT|SCHEDULE|EXHIBIT|ATTACHMENT)( \w{1,3})?|AVAILABLE (UP)?ON REQUEST"
    r"|(\d+ )?((ALL|ELIGIBLE|NEEDY|INDIGENT|OTHER|MULTIPLE|INDIVIDUAL) )*(INDIVIDUALS?|PATIENTS"
    r"|STUDENTS|SCHOLARSHIPS?|RECIPIENTS|GRANTS?|CHARITIES|ORGANIZATIONS|CONTRIBUTIONS|DONATIONS"
    r"|PAYMENTS|OTHERS?)( (UNDER|LESS|BELOW) .*)?"
    r"|NONE|N ?A|NOT APPLICABLE|UNKNOWN|ANONYMOUS|CONFIDENTIAL|TOTAL|X*|[\d ]+"
)
# A purpose with one of these may say who was helped.
HELP = (
    r"(?i)SCHOLARSHIP|TUITION|STUDENT|FELLOW|STIPEND|\bF/?B/?O\b|BEHALF|BENEFIT OF|PATIENT|FUNERAL"
    r"|MEDICAL|SURGERY|TREATMENT|HARDSHIP|\bRENT\b|ASSIST|EXPENSES|\bBILLS?\b|MINISTRY OF"
    r"|(EDUCATION|AID|SUPPORT) (OF|FOR|TO)"
)
# The start of a word that a narrow field has cut short.
CUT_SHORT = ("FOUNDA", "ASSOCI", "UNIVERS", "MINISTR", "NEIGHBORHO", "COMMUNIT", "INTERNATI")
WITHHELD = "[name]"

# `doubtful` has no telling word; `near` is such a name, with a given name in it or only surnames.
Shape = Literal["organization", "doubtful", "near", "personal", "placeholder"]


class Recipient(NamedTuple):
    shape: Shape
    # Both lines, less any other person whom they name.
    shown: str
    # That, less an office within the organization.
    asked: str
    # Whether a given name and a surname stand in it, as they do in MARY BALDWIN COLLEGE.
    has_person: bool


def read_recipient(name_1: str, name_2: str) -> Recipient:
    first = ASIDE.sub("", name_1).strip(" ,-")
    # An aside on the first line runs on into the second, unless the name is there.
    second = ASIDE.sub("", name_2).strip(" ,-") if first in ("", name_1) else ""
    if light_key(second) in light_key(first):
        second = ""
    if not first:
        first, second = second, ""
    whole = f"{first} {second}".strip()
    if name_1 and not whole:
        return Recipient("personal", "", "", True)
    if PLACEHOLDER.fullmatch(light_key(whole)) and (whole.isascii() or light_key(whole)):
        return Recipient("placeholder", _without_persons(whole), "", False)
    lead, *rest = PIECES.split(first)
    if _is_personal(lead) and (rest or not _goes_on(second)):
        return Recipient("personal", whole, whole, True)
    first = lead + "".join(
        mark + piece
        for mark, piece in zip(rest[::2], rest[1::2], strict=True)
        if not _is_personal(piece)
    )
    second = "" if _is_personal(second.removeprefix("CO ")) else second
    whole = f"{first} {second}".strip()
    asked = first if OFFICE.search(second) else whole
    return Recipient(_shape(whole), whole, asked, _without_persons(whole, True) != whole)


def street_shown(street: str) -> str:
    return BENEFICIARY.sub("", street).strip(" ,-")


def purpose_shown(purpose: str) -> str:
    return _without_persons(BENEFICIARY.sub(f"FBO {WITHHELD}", purpose))


def _goes_on(second: str) -> bool:
    """Whether a second line ends a name, as in ANN LEE, MEMORIAL FUND; not so a school's."""
    words = light_key(second).split()
    return (
        bool(words) and (words[0] in TELLING or words[0] in INSTITUTIONS) and "OF" not in words[:2]
    )


def _has_telling_word(words: list[str]) -> bool:
    long = [word for word in words if len(word) > 1]
    # CHRIS KITCHEN and CHARITY HENNING, but not CALVIN COLLEGE.
    if len(long) == 2 and _may_be_given(long[0]) and is_known(long[1]):
        return long[1] in WORDS["no_surnames"]
    is_styled = words[-1] == "FAMILY" or not WORDS["titles"].isdisjoint(words[1:2])
    is_opened = words[0] in WORDS["openers"] and not is_styled
    is_closed = len(long) > 2 and words[-1] in WORDS["closers"]
    return is_opened or is_closed or any(w in TELLING or w.startswith(CUT_SHORT) for w in words)


def _may_be_given(word: str) -> bool:
    return is_known(word) and leaning(word) > 0


def _is_given(word: str) -> bool:
    return is_given(word) and word not in ORDINARY


def _is_personal(text: str) -> bool:
    # A double surname is one word, whatever its second half.
    words = light_key(re.sub(r"-\w+$", "", text) if text.count(" ") == 1 else text).split()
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


def _shape(name: str) -> Shape:
    words = light_key(name).split()
    if words and (_has_telling_word(words) or parse_name(name).kind == "institution"):
        return "organization"
    is_near = len(words) > 1 and (any(map(_may_be_given, words)) or all(map(is_known, words)))
    has_initial = 1 < len(words) < 4 and any(len(w) == 1 and w > "A" for w in words[:-1])
    return "near" if is_near or has_initial else "doubtful"


def _is_middle(word: str) -> bool:
    return len(word) == 1 or (_may_be_given(word) and word not in ORDINARY)


@lru_cache(maxsize=2**16)
def _word_key(word: str) -> str:
    return light_key(word).replace(" ", "-")


def _without_persons(text: str, in_titles: bool = False) -> str:
    """Withhold each given name with its surname. Not `in_titles`, spare THE ANN LEE FUND."""
    found = list(re.finditer(r"[^\W\d_][\w'\u2019-]*", text))
    words = [_word_key(each[0]) for each in found]
    spans, place = [], 0
    while place < len(words) - 1:
        end = place + 1
        if _is_given(words[place]):
            while end < len(words) - 1 and _is_middle(words[end]):
                end += 1
            end -= words[end] in ORDINARY or words[end] in TELLING
            is_title = end + 1 < len(words) and words[end + 1] in TITLES and not in_titles
            if end > place and not is_title:
                spans.append((found[place].start(), found[end].end()))
        place = max(end, place + 1)
    for start, stop in reversed(spans):
        text = text[:start] + WITHHELD + text[stop:]
    return text
