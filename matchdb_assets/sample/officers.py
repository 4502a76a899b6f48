"""Synthetic Form 990 Part VII lines, with the true person behind each.

A board is a row of seats whose holders change now and then. Every choice is a hash of the seed, the
EIN and what is being chosen, so a year can be generated alone and still continue the others.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash
from numpy.typing import NDArray

from matchdb_assets.persons import lexicon

Mask = NDArray[np.bool_]

FIRST_YEAR = 1990
OFFICES = ("President", "Vice President", "Secretary", "Treasurer")
MEMBERS = ("Director", "Director", "Board Member", "Trustee", "Member")
INSTITUTIONS = ("First Valley Bank NA", "Harbor Trust Company", "Keystone Management LLC")
PLACEHOLDERS = ("Vacant", "See Schedule O", "Open", "See attached list")
NOTES = (" thru 6/30", " (term ended)", " - as of 1/1", " until March", " - Treasurer")
# Kept apart from the linker's nickname table, so that some of these are unknown to it.
NICKNAMES = dict(
    pair.split(":")
    for pair in """
    Robert:Bob William:Bill Richard:Dick James:Jim John:Jack Michael:Mike David:Dave Thomas:Tom
    Joseph:Joe Charles:Chuck Christopher:Chris Daniel:Dan Matthew:Matt Anthony:Tony Steven:Steve
    Andrew:Andy Kenneth:Ken Edward:Ted Timothy:Tim Jeffrey:Jeff Gregory:Greg Ronald:Ron Donald:Don
    Nicholas:Nick Benjamin:Ben Lawrence:Larry Gerald:Jerry Douglas:Doug Francisco:Paco Jesus:Chuy
    Elizabeth:Beth Margaret:Peggy Patricia:Pat Jennifer:Jen Susan:Sue Deborah:Debbie Barbara:Barb
    Katherine:Kate Kathleen:Kathy Rebecca:Becky Cynthia:Cindy Kimberly:Kim Pamela:Pam Judith:Judy
    Christine:Chris Victoria:Vicki Sandra:Sandy Jacqueline:Jackie Melissa:Missy Theresa:Terri
    """.split()  # noqa: SIM905
)
SURNAME_PARTS = (
    "Ab Al Bar Bel Bor Cal Chan Dal Dor El Fal Gar Gold Hal Hen Iv Jan Kal Kow Lar Lind Mac Mar "
    "Nak Nor Ok Pal Pet Quin Ram Ros San Schu Stan Tal Tor Ul Val Wen Yam Zel",
    "a e i o an en in er or el is ad em ov ub ash",
    "berg by dez ford gan ham ini ker ley lund man mura nov quist rez sen ski stein ton ard wood",
)


class Dice:
    """One repeatable stream of random numbers for each row."""

    def __init__(self, state: NDArray[np.uint64]) -> None:
        self.state = state

    def of(self, what: str | NDArray[Any]) -> "Dice":
        """The stream for one aspect of each row (SplitMix64 mixing)."""
        salt = xxhash.xxh3_64_intdigest(what.encode()) if isinstance(what, str) else what
        state = self.state + (np.asarray(salt).astype(np.uint64) ^ np.uint64(0x9E3779B97F4A7C15))
        state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        return Dice(state ^ (state >> np.uint64(31)))

    def uniform(self, what: str) -> NDArray[np.float64]:
        return ((self.of(what).state >> np.uint64(12)) + 0.5) / 2.0**52

    def chance(self, what: str, probability: float) -> Mask:
        return self.uniform(what) < probability

    def below(self, what: str, bound: int | NDArray[np.int64]) -> NDArray[np.int64]:
        return (self.uniform(what) * bound).astype(np.int64)

    def pick(self, what: str, words: Sequence[str]) -> pa.Array:
        return pa.array(words).take(self.below(what, len(words)))

    def draw(self, pool: str) -> pa.Array:
        names, shares = _pools()[pool]
        return names.take(np.searchsorted(shares, self.uniform(pool)))

    def changes(self, what: str, year: NDArray[np.int64]) -> NDArray[np.int64]:
        """How often, up to `year`, something has happened that befalls 3 years in 16."""
        a, b, c, d = (self.of(what + letter).state for letter in "abcd")
        so_far = (np.uint64(2) << (year - FIRST_YEAR).astype(np.uint64)) - np.uint64(1)
        return np.bitwise_count(a & b & (c | d) & so_far).astype(np.int64)

    def unless(self, mask: Mask, other: "Dice") -> "Dice":
        return Dice(np.where(mask, other.state, self.state))


def officer_lines(returns: pa.Table, seed: int) -> pa.Table:
    """The lines of each return (ein, tax_year, object_id). `true_person` is null for non-people."""
    digits = pc.replace_substring_regex(returns["ein"].cast(pa.string()), r"\D", "")
    seeded = Dice(np.full(len(returns), seed % 2**64, np.uint64)).of("officers")
    boards = seeded.of(digits.cast(pa.int64()).to_numpy())
    odds = boards.uniform("size")
    sizes = np.clip(7.6 * (odds / (1 - odds)) ** 0.4, 1, 330).round().astype(np.int64)

    filing = np.repeat(np.arange(len(returns)), sizes)
    seat = np.arange(len(filing)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    year = returns["tax_year"].cast(pa.int64()).to_numpy()[filing]
    listed = (seat == 0) | ~Dice(boards.state[filing]).of(seat).of(year).chance("gap", 0.02)
    filing, seat, year = filing[listed], seat[listed], year[listed]

    board, size = Dice(boards.state[filing]), sizes[filing]
    holder = board.of(seat).changes("holder", year)
    person = board.of(seat).of(holder)
    line = person.of(year)
    office = (seat + board.changes("election", year)) % size
    is_paid = (seat == size - 1) & (size > 5) & board.chance("staffed", 0.4)
    is_officer = office < len(OFFICES)
    title = pa.array(OFFICES).take(office % len(OFFICES))
    title = pc.if_else(is_officer, title, board.pick("members", MEMBERS))
    title = pc.if_else(is_paid, "Executive Director", title)

    preparer = board.of("preparer").of(board.changes("preparer", year))
    title = pc.if_else(preparer.chance("cuts", 0.15), pc.utf8_slice_codeunits(title, 0, 12), title)
    name = _as_written(_identities(board, person, seat, holder, year), person, preparer, line)
    is_institution = person.chance("institution", 0.01)
    is_placeholder = line.chance("placeholder", 0.002)
    name = pc.if_else(is_institution, person.pick("which", INSTITUTIONS), name)
    name = pc.if_else(is_placeholder, line.pick("which", PLACEHOLDERS), name)
    as_business = preparer.chance("business column", 0.02) | (
        is_institution & preparer.chance("knows better", 0.7)
    )
    capitals = preparer.chance("capitals", 0.7)
    name, title = (pc.if_else(capitals, pc.utf8_upper(text), text) for text in (name, title))
    pay = (40_000 + person.below("pay", 120_000)) * 1.03 ** (year - 2015) * is_paid
    number = np.arange(len(filing)) - np.searchsorted(filing, filing) + 1
    return pa.table(
        {
            "object_id": returns["object_id"].take(filing),
            "TABLE_ID": _join("TID-000-000-", pc.utf8_lpad(_text(number), 3, "0")),
            "F9_07_COMP_DTK_NAME_PERS": pc.if_else(as_business, None, name),
            "F9_07_COMP_DTK_NAME_ORG_L1": pc.if_else(as_business, name, None),
            "F9_07_COMP_DTK_TITLE": title,
            "F9_07_COMP_DTK_AVE_HOUR_WEEK": pc.if_else(is_paid, "40.00", "1.00"),
            "F9_07_COMP_DTK_POS_INDIV_TRUST_X": pc.if_else(is_paid, None, "X"),
            "F9_07_COMP_DTK_POS_OFF_X": pc.if_else(is_officer | is_paid, "X", None),
            "F9_07_COMP_DTK_COMP_ORG": _text(pay.astype(np.int64)),
            "F9_07_COMP_DTK_COMP_RLTD": pa.repeat("0", len(filing)),
            "F9_07_COMP_DTK_COMP_OTH": _text((pay // 12).astype(np.int64)),
            "true_person": pc.if_else(is_institution | is_placeholder, None, _text(person.state)),
        }
    )


def _identities(
    board: Dice,
    person: Dice,
    seat: NDArray[np.int64],
    holder: NDArray[np.int64],
    year: NDArray[np.int64],
) -> dict[str, pa.Array]:
    """Each holder's real name in that year."""
    is_family = board.chance("family", 0.06)
    # On some family boards a father and a son of one name hold seats, together or in turn.
    is_namesake = is_family & board.chance("dynasty", 0.4) & (seat < 2)
    is_namesake &= holder == board.of(seat).changes("holder", 2012 + 5 * seat)
    named = person.unless(is_namesake, board)
    is_woman = named.chance("woman", 0.45) & ~is_namesake
    first, middle = (
        pc.if_else(is_woman, dice.draw("women"), dice.draw("men"))
        for dice in (named, named.of("middle"))
    )
    is_kin = is_namesake | (is_family & person.chance("kin", 0.7))
    last = person.unless(is_kin, board).draw("surnames")
    second = person.of("second").draw("surnames")
    has_wed = is_woman & (year >= 2005 + person.below("wedding", 1000) * 5 // 18)
    has_wed &= person.chance("takes a name", 0.8)
    joins_names = (has_wed & person.chance("joins", 0.3)) | person.chance("compound", 0.015)
    keeps_as_middle = has_wed & person.chance("keeps", 0.3) & ~joins_names
    suffix = _only(~is_woman & person.chance("junior", 0.03), person.pick("which", (" Jr", " III")))
    return {
        "first": first,
        "middle": pc.if_else(keeps_as_middle, last, middle),
        "shows_middle": pa.array(keeps_as_middle),
        "last": pc.if_else(
            joins_names, _join(last, "-", second), pc.if_else(has_wed, second, last)
        ),
        "suffix": pc.if_else(is_namesake, pc.if_else(seat == 0, " Sr", " Jr"), suffix),
    }


def _as_written(real: Mapping[str, pa.Array], person: Dice, preparer: Dice, line: Dice) -> pa.Array:
    """The name as that year's preparer typed it."""
    habit = preparer.of(person.state)
    nickname = pa.array(NICKNAMES.values()).take(pc.index_in(real["first"], pa.array([*NICKNAMES])))
    familiar = person.chance("familiar", 0.5) & habit.chance("familiar", 0.6)
    first = pc.if_else(familiar, pc.coalesce(nickname, real["first"]), real["first"])
    first = _mistyped(first, line.of("first"), 0.005)
    first = pc.if_else(preparer.chance("initials", 0.005), _initial(first), first)
    last = _mistyped(real["last"], line.of("last"), 0.01)
    last = pc.if_else(
        habit.chance("unhyphenated", 0.25), pc.replace_substring(last, "-", " "), last
    )
    formal = preparer.chance("formal", 0.25) & habit.chance("middle", 0.6)
    middle = _only(formal, _join(" ", _initial(real["middle"])))
    in_full = pc.or_(real["shows_middle"], pa.array(habit.chance("in full", 0.02)))
    given = _join(first, pc.if_else(in_full, _join(" ", real["middle"]), middle))
    suffix = _only(habit.chance("suffix", 0.85), real["suffix"])

    is_doctor = person.chance("doctor", 0.05)
    honorific = _only(is_doctor & habit.chance("honorific", 0.25), "Dr ")
    degree = _only(is_doctor & habit.chance("degree", 0.4), person.pick("which", (" MD", ", PhD")))
    name = _join(honorific, given, " ", last, suffix, degree)
    inverted = _join(last, suffix, preparer.pick("comma", (", ", " ")), given)
    name = pc.if_else(preparer.chance("surname first", 0.01), inverted, name)
    return _join(name, _only(line.chance("note", 0.005), line.pick("which", NOTES)))


def _mistyped(words: pa.Array, dice: Dice, rate: float) -> pa.Array:
    """Drop, double, swap or replace one letter in a few of the words."""
    hit = dice.chance("typo", rate)
    few = Dice(dice.state[hit])
    typed = []
    for word, place, kind, letter in zip(
        words.filter(hit).to_pylist(),
        few.uniform("place"),
        few.below("kind", 4),
        few.pick("letter", tuple("aeioulnrst")).to_pylist(),
        strict=True,
    ):
        at = 1 + int(place * (len(word) - 1))
        before, here = word[at - 1], word[at]
        slip = (before, before + here * 2, here + before, before + letter)[kind]
        typed.append((word[: at - 1] + slip + word[at + 1 :]).title())
    return pc.replace_with_mask(words, pa.array(hit), pa.array(typed, pa.string()))


@cache
def _pools() -> dict[str, tuple[pa.Array, NDArray[np.float64]]]:
    """Common US names at their own frequencies, and a long tail of rare or invented ones."""
    given = lexicon.given_names()
    women, men = (given.filter(pc.equal(given["sex"], sex)) for sex in "FM")
    invented = pa.array(map("".join, product(*map(str.split, SURNAME_PARTS))))
    return {
        "women": _pool(women, women["name"].filter(women["is_listed"]), 0.15),
        "men": _pool(men, men["name"].filter(men["is_listed"]), 0.1),
        "surnames": _pool(lexicon.surnames(), invented, 0.57),
    }


def _pool(
    names: pa.Table, tail: pa.Array, tail_share: float
) -> tuple[pa.Array, NDArray[np.float64]]:
    common = names.select(["name", "n_if_common"]).drop_null()
    weights = common["n_if_common"].to_numpy()
    shares = np.append(
        weights / weights.sum() * (1 - tail_share), np.full(len(tail), tail_share / len(tail))
    )
    return pc.utf8_title([*common["name"].to_pylist(), *tail.to_pylist()]), np.cumsum(shares)[:-1]


def _join(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def _only(mask: Mask, text: pa.Array | str) -> pa.Array:
    return pc.if_else(mask, text, "")


def _initial(words: pa.Array) -> pa.Array:
    return pc.utf8_slice_codeunits(words, 0, 1)


def _text(numbers: NDArray[Any]) -> pa.Array:
    return pa.array(numbers).cast(pa.string())
