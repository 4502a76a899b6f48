"""A decision in words."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from matchdb_assets.core.arrays import Flags, Ints
from matchdb_assets.matching.decision import MAYBE, NO, YES, Decided
from matchdb_assets.matching.evidence import Evidence
from matchdb_assets.matching.index.layout import Line, Variant
from matchdb_assets.matching.nearness import Nearness
from matchdb_assets.matching.queries import Row
from matchdb_assets.matching.readings import Scope
from matchdb_assets.matching.row_kinds import RowKind
from matchdb_assets.matching.spelling import INITIALS
from matchdb_assets.matching.words import Kind
from matchdb_assets.tables.vocabulary import LAYERS

Texts = NDArray[np.object_]

UNKNOWN = "unknown"
# From how many candidates with all its words a name is common.
MANY = 6
# Of the vetoes and the signs of `differences`.
DIFFERENCES = {
    "other_number": "It has another number.",
    "other_direction": "It has another compass word.",
    "opposite_word": "The names differ in a telling word, as north differs from south.",
    "other_letter": "A single letter differs, which may number one of a series.",
    "greek_order": "The Greek letters differ, or come in another order.",
    "no_name": "That line names its host or its place, and is no name of its own.",
    "companion": "One of the two may be a foundation, auxiliary or the like of the other.",
    "lone_number": "Only one of the two names has that number.",
    "lone_letter": "Only one of the two names has that letter.",
    "greek_letters": "The Greek letters are not in the same order.",
    "telling_word": "One name has a word that may tell a branch or a relative from the other.",
    "fund": "One of the two may be a fund of the other.",
    "other_word": "Each name has a word that the other lacks.",
}
COMMON = "The name is too common to tell: several names on record have all its words."
KINDS = {
    RowKind.GOVERNMENT: "The row looks like a government body, which the IRS need not list.",
    RowKind.CHURCH: "The row looks like a church, which the IRS need not list.",
    RowKind.BUSINESS: "The row looks like a business.",
    RowKind.PERSON: "The row looks like a person.",
}
SCOPES = {
    Scope.WHOLE: "",
    Scope.PART: "Part of the name was matched. ",
    Scope.HOST: "This is the host that the row names, not its unit or project. ",
    Scope.COLLEGE: "This is the host: the row seems to name one of its parts. ",
    Scope.CAMPUS: "This is the host: the row seems to name one of its campuses. ",
}
PLACES = {
    Nearness.ELSEWHERE: "another state",
    Nearness.UNKNOWN: "no place to compare",
    Nearness.STATE: "same state",
    Nearness.AREA: "a nearby place",
    Nearness.TOWN: "same town",
    Nearness.ZIP: "same ZIP code",
    Nearness.STREET: "same address",
}
UNLISTED = {
    "approved_only": " It is known from its Form 1023-EZ, and not from the Business Master File.",
    "filer_only": " It is known from Form 990 returns, and not from the Business Master File.",
    "postcard_only": " It is known from its e-Postcard, and not from the Business Master File.",
}
_SCOPES, _PLACES = (np.array([*each.values()], object) for each in (SCOPES, PLACES))
_UNLISTED = np.array(["", *(UNLISTED.get(layer, "") for layer in LAYERS)], object)


class Leader(NamedTuple):
    """A query's first candidate."""

    findings: str = ""
    objection: str = ""
    is_near_miss: bool = False
    is_one_of_many: bool = False
    is_given: bool = False
    is_confirmed: bool = False
    is_picked: bool = False


class Grounds(NamedTuple):
    row: Row
    kind: RowKind
    tier: int
    leader: Leader
    has_name: bool
    # Whether the row states an EIN, and that EIN's legal name if the reference has it.
    has_ein: bool
    owner: str | None
    # The row's state, if the release lacks it.
    lacking: str | None


def reason(outcome: Grounds) -> str:
    text = _decision(outcome)
    if outcome.tier == MAYBE and outcome.kind != RowKind.CHURCH:
        text = f"{text} {KINDS.get(outcome.kind, '')}".rstrip()
    if outcome.has_ein and (outcome.tier == NO or not outcome.leader.is_given):
        whose = f"that of {outcome.owner}" if outcome.owner else "not in this reference"
        text += f" The EIN given is {whose}."
    if outcome.lacking and outcome.tier < YES and outcome.has_name:
        place = "that place" if outcome.lacking == UNKNOWN else outcome.lacking
        text += f" This release lacks the IRS's list for {place}."
    return text


def _decision(outcome: Grounds) -> str:
    row, leader = outcome.row, outcome.leader
    if row.verdict == "none":
        return "A reviewer found no candidate right."
    if leader.is_picked:
        return "Chosen by a reviewer."
    if not outcome.has_name and row.name:
        return "The name is a placeholder, or has no words to match."
    if not outcome.has_name:
        return "The name is blank."
    if outcome.tier == YES:
        return leader.findings + " The EIN given agrees." * leader.is_confirmed
    if outcome.tier == MAYBE:
        is_contradicted = outcome.has_ein and not leader.is_given
        otherwise = "" if is_contradicted else " That is too little to be sure."
        return leader.findings + (leader.objection or otherwise)
    if outcome.kind in KINDS:
        return f"{KINDS[outcome.kind]} No name on record fits well enough."
    if leader.is_one_of_many:
        return COMMON
    if leader.is_near_miss:
        nearest = leader.findings[0].lower() + leader.findings[1:] + leader.objection
        return f"No candidate fits well enough. The runner-up is nearest: {nearest}"
    return "No name that is close enough was found."


def findings(seen: Evidence, decided: Decided, rows: Ints) -> Texts:
    """How the name and the place of each of these candidates compare with its query's."""
    of = seen.of
    is_abbreviated = (seen.loose_share > 0.5) | (of.asked.credit == INITIALS).any(axis=1)
    is_abbreviated |= (is_spelled_out := of.queries.reading["is_spelled_out"][of.reading])
    agreement = {
        "Same as ": of.is_exact & ~is_spelled_out,
        "Agrees by initials or abbreviations with ": is_abbreviated & seen.has_all_words,
        "Fits ": seen.names_the_unit,
        "Same, up to where it is cut off, as ": of.is_cut_off,
        "Same words, but for the place, as ": seen.is_same_name,
        "Nearly the same words as ": seen.has_same_words & (of.letters_likeness >= 0.8),
        "The opening words of ": seen.opens_the_name,
        "Opens with ": seen.may_be_office,
        "Like ": of.likeness >= 0.5,
    }
    which = {
        "the legal name with its second line": (seen.names_the_unit & ~of.is_exact)
        | (of.line == Line.BOTH),
        "the legal name": of.variant == Variant.LEGAL,
        "the trade name or second name line": of.variant == Variant.TRADE,
        "a former name": of.variant == Variant.FORMER,
        "the name of that facility": of.variant == Variant.FACILITY,
        "the name of its website": of.variant == Variant.WEBSITE,
    }
    place = _PLACES[seen.nearness[rows]]
    place[(seen.is_street & of.address.is_past)[rows]] = "a past address"
    place[(seen.is_far & (seen.nearness == Nearness.UNKNOWN) & (of.address.town != ""))[rows]] = (
        "another town"
    )
    is_office = seen.may_be_office & ~seen.is_local & (decided.tier == YES) & (decided.rank == 0)
    hosts = {
        "This is the host: its return lists a facility that it runs. ": of.variant
        == Variant.FACILITY,
        "This is the host: the row seems to name one of its offices. ": is_office
        & (of.scope == Scope.WHOLE),
    }
    parts = (
        _first(hosts, rows, "") + _SCOPES[of.scope[rows]],
        _first(agreement, rows, "Unlike "),
        _first(which, rows, "a name written by others"),
        place,
        _UNLISTED[of.entity["layer"][rows]],
    )
    return np.array([*map("{}{}{}; {}.{}".format, *parts)], object)


def objections(seen: Evidence, decided: Decided, rows: Ints) -> Texts:
    """The first thing that speaks against each of those that is no YES, after a space."""
    of, known = seen.of, seen.known
    is_like = (of.likeness >= 0.5) | seen.names_the_unit | seen.has_all_words
    is_named = seen.is_same_name | seen.names_the_unit
    rival = seen.of_rivals(decided.score)
    found = {DIFFERENCES[name]: flags for name, flags in seen.vetoes.items()} | {
        "Its second line may only name its host.": seen.is_hosted & is_like,
        "The row may name its office, or a body that is named after it.": seen.may_be_office,
        "The names have too little in common.": ~is_like,
        "Little but initials or abbreviations agrees.": seen.loose_share > 0.5,
        **{DIFFERENCES[name]: flags for name, flags in seen.signs.items()},
        "The name given has more words, which the name on record lacks.": ~seen.has_all_words,
        COMMON: (seen.count(seen.has_all_words) >= MANY) & ~seen.is_local,
        "Another EIN fits better.": rival > 2 * decided.score,
        "Another EIN fits too.": rival >= 0.1,
        "The name on record has more words.": known.has_unmatched(Kind.PLAIN)
        & ~seen.names_the_unit,
        "The rest of the name may mean another body.": of.scope > Scope.WHOLE,
        "The names are not quite the same.": ~is_named,
        "A namesake may be meant.": ~seen.is_street,
    }
    texts = _first({f" {text}": flags for text, flags in found.items()}, rows, "")
    return np.where((decided.tier[rows] == YES) & (decided.rank[rows] == 0), "", texts)


def _first(flags: Mapping[str, Flags], rows: Ints, otherwise: str) -> Texts:
    stacked = np.array([*flags.values()])[:, rows]
    position = np.where(stacked.any(axis=0), stacked.argmax(axis=0), len(flags))
    return np.array([*flags, otherwise], object)[position]
