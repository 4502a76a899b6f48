"""Splitting a Part VII name into its parts, or finding that it is not one person's name."""

import re
from typing import NamedTuple
from unicodedata import normalize

from matchdb_assets.core.text import light_key
from matchdb_assets.people.vocabulary import (
    COMMON_GIVEN_NAMES,
    COMMON_SURNAMES,
    GENDER,
    GIVEN_NAMES,
    NICKNAMES,
    WORDS,
    words,
)


class Name(NamedTuple):
    kind: str  # person, institution, placeholder or several_people
    salutation: str | None = None
    first: str | None = None
    middle: str | None = None
    last: str | None = None
    suffix: str | None = None
    gender: str | None = None


HONORIFICS = words("honorifics")
HONORIFIC_FILLERS = words("honorific_fillers")
HONORIFIC_GENDER = dict.fromkeys(sorted(words("male_honorifics")), "M") | dict.fromkeys(
    sorted(words("female_honorifics")), "F"
)
SUFFIXES: dict[str, str] = WORDS["suffixes"]
CREDENTIALS = words("credentials")
DOUBTFUL_CREDENTIALS = words("doubtful_credentials")
PARTICLES = words("particles")
OFFICES = words("offices")
REMARKS = words("remarks") | OFFICES
MONTHS = words("months")
PLACEHOLDERS = words("placeholders")
FILLERS = words("fillers") | OFFICES
INSTITUTIONS = words("institutions")
DOUBTFUL_INSTITUTIONS = words("doubtful_institutions")
FIRMS = words("firms")
NOTABLE = frozenset[str]().union(
    *(HONORIFICS, SUFFIXES, CREDENTIALS, REMARKS, PLACEHOLDERS, FILLERS),
    *(INSTITUTIONS, DOUBTFUL_INSTITUTIONS, (firm.split()[-1] for firm in FIRMS)),
)

LONGEST = 200
PLAIN = re.compile(r"[A-Za-z]{2,} (?:[A-Za-z] )?[A-Za-z]{2,}")
ASIDE = re.compile(r"\([^)]*\)?|\[[^\]]*\]?|[\"“][^\"”]*[\"”]|(?<= )'[^' ]+'(?= )")
NOT_ASCII = re.compile(r"[^\x00-\x7f]")
TOKEN = re.compile(r"[A-Z0-9]+(?:-[A-Z0-9]+)*|,")
LETTERS = re.compile(r"[^\W\d_]+")
ZERO_FOR_O = re.compile(r"(?<=[A-Z])0(?=[A-Z])")
HYPHEN_BEFORE_REMARK = re.compile(
    rf"-(?=\d|(?:CO-)?(?:{'|'.join(sorted(REMARKS | CREDENTIALS))})\b)"
)
SPACED_CREDENTIAL = re.compile(
    rf"(?<=[A-Z,]{{2}} )(?:{'|'.join(sorted(words('spaced_credentials')))})\b"
)
# Some software deletes brackets, which glues a remark to the surname.
GLUED_REMARK = re.compile(r"(?<=[A-Z]{2})(?=APPOINTED|DECEASED|RESIGN|RETIRED|THRU\b|UNTIL\b)")
# Ann Roe CAC: capitals after a name in mixed case are a credential or a place of work.
ACRONYM = re.compile(r"^([A-Z][a-z]+ (?:[A-Z] )?[A-Z][A-Za-z'-]*[a-z]) ([A-Z]{2,5})$")
# A dash with spaces is a hyphen before one word, and starts a remark before several.
DASHED_REMARK = re.compile(r"(?<=[A-Z]) - (?=\S+ \S)")
NO_VOWEL = re.compile(r"[^AEIOUY]{3,}")


def parse_name(text: str) -> Name:
    """Parts are in capitals, without accents, periods or apostrophes."""
    text = text[:LONGEST]
    if PLAIN.fullmatch(text) and NOTABLE.isdisjoint(tokens := text.upper().split()):
        return _person(*_split(tokens))

    text = ACRONYM.sub(_unless_surname, normalize("NFKC", text)).upper()
    tokens = _tokens(text)
    if set(tokens) <= {","} and (in_other_script := LETTERS.findall(text)):
        return _person(in_other_script[:-1], in_other_script[-1:])
    salutation, tokens = _without_lead(tokens)
    tokens, tail = _without_tail(tokens)
    if kind := _not_a_person([token for token in tokens if token != ","], tail):
        return Name(kind)
    suffix = next((SUFFIXES[token] for token in tail if token in SUFFIXES), None)
    inner = next((i for i, token in enumerate(tokens) if i and token in SUFFIXES), None)
    if inner:  # SMITH JR, JOHN
        suffix, tokens[inner] = SUFFIXES[tokens[inner]], ","
    surname, given = _around_comma(tokens)
    if given:
        late_salutation, given = _without_lead(given)
        return _person(given, surname, salutation or late_salutation, suffix)
    return _person(*_split(surname), salutation, suffix)


def _person(
    given: list[str], surname: list[str], salutation: str | None = None, suffix: str | None = None
) -> Name:
    first = given[0] if given else None
    gender = HONORIFIC_GENDER.get(salutation or "") or GENDER.get(first or "")
    middle = " ".join(given[1:]) or None
    return Name("person", salutation, first, middle, " ".join(surname), suffix, gender)


def _unless_surname(match: re.Match[str]) -> str:
    return match[0] if match[2] in COMMON_SURNAMES or match[2] in SUFFIXES else match[1]


def _tokens(text: str) -> list[str]:
    """Words and commas, without asides such as (BOB) or (THRU 6/30)."""
    text = ASIDE.sub(" ", text).strip() or text
    if not text.isascii():
        text = NOT_ASCII.sub(_ascii, text)
    text = ZERO_FOR_O.sub("O", text.replace("'", "").replace("`", "").replace("&", " AND "))
    text = GLUED_REMARK.sub(" ", text)
    if "-" in text:
        head = DASHED_REMARK.split(text)[0]
        text = head if " " in head and OFFICES.isdisjoint(head.split()[-1:]) else text
        text = HYPHEN_BEFORE_REMARK.sub(" ", re.sub(" ?- ?(?=[A-Z]{2})", "-", text))
    text = " ".join(TOKEN.findall(text)).replace(" ,", ",")
    return TOKEN.findall(SPACED_CREDENTIAL.sub(_closed_up, text))


def _ascii(match: re.Match[str]) -> str:
    """A letter loses its accent, a mark or an apostrophe vanishes, and the rest is a space."""
    return light_key(f"X{match[0]}X")[1:-1]


def _closed_up(match: re.Match[str]) -> str:
    """M D is a degree after a full name, but two initials in JOHN M D SMITH."""
    follows_name = " " in match.string[: match.start() - 1]
    return match[0].replace(" ", "") if follows_name else match[0]


def _without_lead(tokens: list[str]) -> tuple[str | None, list[str]]:
    """Take off honorifics, offices and line numbers, as in THE REV DR or TREASURER ANN ROE."""
    salutation = None
    start = 0
    for start, token in enumerate(tokens):
        left = len(tokens) - start - 1
        if token in HONORIFICS and (left > 1 or (left == 1 and token in {"MR", "MRS", "MS", "DR"})):
            if token not in HONORIFIC_FILLERS:
                salutation = salutation or token
        elif not (left and (token in OFFICES or token == "," or token[0].isdigit())):
            joins = token == "AND" and start > 0  # SECRETARY AND TREASURER ANN ROE
            if not (left > 1 and (joins or tokens[start : start + 2] == ["COUNCIL", "MEMBER"])):
                break
    return salutation, tokens[start:]


def _without_tail(tokens: list[str]) -> tuple[list[str], list[str]]:
    """Cut where the name ends and its suffix, credentials, office or a remark begins."""
    name: list[str] = []
    for index, token in enumerate(tokens):
        has_digit = not token.replace("-", "A").isalpha() and token != ","
        so_far = [word for word in name if word != ","]
        if len(so_far) > 1 and _ends_name(so_far, token, tokens[index + 1 :], has_digit):
            return name, tokens[index:]
        if not has_digit:
            name.append(token)
    return name, []


def _ends_name(name: list[str], token: str, rest: list[str], has_digit: bool) -> bool:
    if token in SUFFIXES:
        return not (rest[:1] == [","] and GIVEN_NAMES.intersection(rest[1:2]))
    if has_digit or token in CREDENTIALS:
        return True
    has_surname = len(name[-1]) > 1 and name[-1] not in PARTICLES
    if token in REMARKS:
        return has_surname or bool(rest) or token in OFFICES
    if token in MONTHS:
        return has_surname and bool(rest) and (rest[0][0].isdigit() or rest[0] in REMARKS | MONTHS)
    if token == "CO":
        return bool(OFFICES.intersection(rest[:1]))
    is_acronym = bool(NO_VOWEL.fullmatch(token)) and token not in INSTITUTIONS
    return has_surname and (is_acronym or token in DOUBTFUL_CREDENTIALS)


def _not_a_person(name: list[str], tail: list[str]) -> str | None:
    if not PLACEHOLDERS.isdisjoint(name) or all(len(w) == 1 or w in FILLERS for w in name):
        return "placeholder"
    starts_given = name[0] in GIVEN_NAMES or len(name[0]) == 1
    if name[0] == "SEE" and len(name + tail) > 2:
        return "placeholder"
    if not (starts_given or PLACEHOLDERS.isdisjoint(tail) or "SEE" in tail):
        return "placeholder"
    if not INSTITUTIONS.isdisjoint(name) or " ".join(name[:2]) in FIRMS or " ".join(name) in FIRMS:
        return "institution"
    as_surname = name[-1:] if starts_given and all(len(w) == 1 for w in name[1:-1]) else []
    if not DOUBTFUL_INSTITUTIONS.isdisjoint(set(name).difference(as_surname)):
        is_surname_first = name[0] in DOUBTFUL_INSTITUTIONS and name[1:2] and name[1] in GIVEN_NAMES
        if not (is_surname_first or (name[0] in COMMON_GIVEN_NAMES and name[-1] == "CHURCH")):
            return "institution"
    if "AND" in name[1:-1]:
        return "several_people" if starts_given else "institution"
    return "institution" if "OF" in name[1:-1] else None


def _around_comma(tokens: list[str]) -> tuple[list[str], list[str]]:
    """The surname and given names of SMITH, JOHN A; or else the whole name, and nothing."""
    parts = [part.split() for part in " ".join(tokens).split(",") if part.strip()]
    head, rest = parts[0], parts[1] if len(parts) > 1 else []
    is_surname = len(head) == 1 or head[0] in PARTICLES
    if rest and (is_surname or (rest[0] in GIVEN_NAMES and head[0] not in COMMON_GIVEN_NAMES)):
        return head, rest
    return (head + rest if len(head[-1]) == 1 else head), []


def _split(tokens: list[str]) -> tuple[list[str], list[str]]:
    """The given names and the surname, whichever was written first."""
    if len(tokens) == 1:
        return [], tokens
    if _is_surname_first(tokens):
        return tokens[1:], tokens[:1]
    while len(tokens) > 2 and len(tokens[-1]) == 1 and len(tokens[-2]) > 1:
        tokens = tokens[:-1]
    start = len(tokens) - 1
    while start > 1 and tokens[start - 1] in PARTICLES:
        start -= 1
    return tokens[:start], tokens[start:]


def _is_surname_first(tokens: list[str]) -> bool:
    head, second, end = tokens[0], tokens[1], tokens[-1]
    if len(head) == 1:
        return False
    if len(end) == 1:  # KINNEY MICHAEL S, or KINNEY M
        return head not in COMMON_GIVEN_NAMES or (second in GIVEN_NAMES and head in COMMON_SURNAMES)
    if head in COMMON_GIVEN_NAMES or end in COMMON_SURNAMES or end not in GIVEN_NAMES:
        return False
    if "-" in head and COMMON_GIVEN_NAMES.intersection(head.split("-")):
        return False
    if second in COMMON_GIVEN_NAMES:
        return head in COMMON_SURNAMES or not (head in GIVEN_NAMES or head in NICKNAMES)
    return second in GIVEN_NAMES and head in COMMON_SURNAMES and head not in GIVEN_NAMES
