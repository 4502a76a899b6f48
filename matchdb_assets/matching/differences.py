"""What two names alone show: that they are of two bodies, or that they may be."""

import numpy as np

from matchdb_assets.core.arrays import Flags
from matchdb_assets.matching.comparison import COLUMNS, Side, is_of
from matchdb_assets.matching.vocabulary import Vocabulary
from matchdb_assets.matching.words import EXCLUSIVE, TELLING, Kind


def conflicts(asked: Side, known: Side) -> dict[str, Flags]:
    """Each name has a word that rules out one of the other's."""
    both = asked.missing_kinds & known.missing_kinds
    return {
        "other_number": is_of(both, Kind.NUMBER),
        "other_direction": is_of(both, Kind.COMPASS),
        "opposite_word": is_of(both, EXCLUSIVE),
        "other_letter": _ends_in_letter(asked) & _ends_in_letter(known),
        # With more letters, a chapter's own may stand before its order's or after them.
        "greek_order": _have_other_greek_letters(asked, known)
        & (is_of(asked.kinds, Kind.GREEK).sum(axis=1) <= 3),
    }


def signs(words: Vocabulary, asked: Side, known: Side) -> dict[str, Flags]:
    """Differences that often tell a body from its relatives."""
    either = asked.missing_kinds | known.missing_kinds
    both = asked.missing_kinds & known.missing_kinds
    # The first of a series often has no number.
    is_later = words.has(Kind.NUMBER) & (words.bytes != b"1")
    ours, theirs = ((is_later[side.words] & side.is_missing).any(axis=1) for side in (asked, known))
    theirs &= ~known.has(Kind.UNIT) & (known.credit[:, 0] > 0)
    return {
        "companion": is_of(either, Kind.COMPANION),
        "lone_number": ours | theirs,
        "lone_letter": is_of(both, Kind.LETTER) | _ends_in_letter(asked) | _ends_in_letter(known),
        "telling_word": is_of(either, TELLING & ~Kind.COMPANION),
        "fund": _is_a_fund(words, asked) | _is_a_fund(words, known),
        "greek_letters": _have_other_greek_letters(asked, known),
        "other_word": is_of(both, Kind.MEANINGFUL),
    }


def _ends_in_letter(side: Side) -> Flags:
    """BUILDING B, where the other name has no B."""
    is_last = (side.words > 0).sum(axis=1)[:, None] - 1 == COLUMNS
    return is_of(side.kinds_at(side.is_missing & is_last), Kind.LETTER)


def _is_a_fund(words: Vocabulary, side: Side) -> Flags:
    """The name goes on, and ends as a fund for something: EDUCATION FUND."""
    is_fund = (words.bytes == b"FUND") | (words.bytes == b"TRUST")
    has_fund = (is_fund[side.words] & side.is_tail).any(axis=1)
    return np.asarray(has_fund & is_of(side.kinds_at(side.is_tail), Kind.PLAIN))


def _have_other_greek_letters(asked: Side, known: Side) -> Flags:
    rows = np.flatnonzero(asked.has(Kind.GREEK))
    ours, theirs = (
        np.take_along_axis(words * is_greek, np.argsort(~is_greek, stable=True), 1)
        for side in (asked, known)
        for words, is_greek in [(side.words[rows], is_of(side.kinds[rows], Kind.GREEK))]
    )
    differs = np.zeros(len(asked.words), bool)
    differs[rows] = ((ours != theirs) & (ours > 0) & (theirs > 0)).any(axis=1)
    return differs
