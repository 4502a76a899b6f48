"""What each comparison shows: features for the model, and the facts that the rules act on."""

from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from matchdb_assets.matching.arrays import Flags, Floats, over_run
from matchdb_assets.matching.comparison import Side, Variant, compare_names, row_sums
from matchdb_assets.matching.spelling import SLIP, Vocabulary


class Nearness(IntEnum):
    """How near an EIN's nearest address is to the query's. AREA is the first three ZIP digits."""

    ELSEWHERE, UNKNOWN, STATE, AREA, TOWN, ZIP, STREET = range(7)


class Evidence:
    """Every array has one element per row of `pairs`, which is sorted by query."""

    def __init__(self, pairs: pa.Table, asked: pa.Table, known: pa.Table, counts: pa.Table) -> None:
        self.pairs = pairs
        self.query, self.ein = pairs["query"].to_numpy(), pairs["ein"].to_numpy()
        self.nearness = pairs["nearness"].to_numpy()
        lists = asked["words"], pc.split_pattern(known["words"], " "), asked["place_words"]
        self._words = Vocabulary([words.combine_chunks() for words in lists], counts)
        self._kind = self._words.is_kind
        self.names = compare_names(self._words, asked, known, self.query, self.ein)
        self._asked = asked.drop_columns(["words", "place_words"]).take(self.names.asked_row)
        self.record = known.drop_columns(["words"]).take(self.names.known_row)

    def of_query(self, column: str) -> NDArray[Any]:
        return np.asarray(self._asked[column])

    def of_record(self, column: str) -> NDArray[Any]:
        return np.asarray(self.record[column])

    def features(self) -> dict[str, Floats | Flags]:
        """The model's inputs. docs/match.md says what each means."""
        names, near = self.names, self.nearness
        asked, known = names.asked, names.known
        asked_gap, known_gap = (side.weight * (1 - side.credit) for side in (asked, known))
        # "Of Hartford" is often added to a name or left out, by those who are in Hartford.
        is_no_place = ~self._is_place(asked)
        known_missing = row_sums(known_gap * ~self._is_place(known))
        is_street, is_local = near == Nearness.STREET, near >= Nearness.AREA
        is_inexact = ~(self.has_same_words | self.names_the_unit)
        sharing = np.log(self.of_record("n_sharing"))
        is_second_line = self.of_record("is_second_line") & ~self.names_the_unit
        n_relatives = over_run(np.add, self.query, 1 * (is_local & (names.likeness > 0.5)))
        is_fit = ~self.is_hosted & (self.of_record("variant_rank") == Variant.LEGAL)
        is_fit &= self.of_record("is_active") & ~self.omits_the_unit
        exact_nearness = over_run(
            np.maximum, self.query, np.where(names.is_exact & is_fit, near, -1)
        )
        fits_at_street = is_street & (names.likeness > 0.7) & ~self.is_hosted
        return {
            "baseline": np.ones(len(near)),
            "same_spelling": names.is_exact,
            "same_words": self.has_same_words,
            "letters_alike": names.letters_likeness,
            "query_covered": 1 - row_sums(asked_gap * is_no_place) / asked.total,
            "record_covered": 1 - known_missing / known.total,
            "rarity_shared": _damped(row_sums(asked.weight * asked.credit * is_no_place)),
            "same_opening": (asked.credit[:, :2] > 0).sum(axis=1)
            / (asked.words[:, :2] > 0).sum(axis=1),
            "name_with_aside": self._is_covered(known) & is_inexact & self.of_query("has_aside"),
            "school_for_school": self.is_institution & self.of_record("is_school"),
            "same_street": is_street,
            "same_zip": near >= Nearness.ZIP,
            "same_area": is_local,
            "no_street_given": is_local & ~self.of_query("has_street"),
            "active": self.of_record("is_active"),
            "words_replaced": _damped(np.minimum(row_sums(asked_gap), row_sums(known_gap))),
            "companion_on_record": self.is_companion,
            "companion_in_query": self.asks_for_companion,
            "form_on_record": known.has_unmatched(self._kind["form"]),
            "number_on_record": known.has_unmatched(self._words.is_number) & ~self.names_the_unit,
            "institution": self.is_institution,
            "institution_extended": self.is_institution * _damped(known_missing),
            "government": self.of_query("is_government"),
            "former_name": self.of_record("variant_rank") == Variant.FORMER,
            "second_line": is_second_line,
            "subordinate": self.of_record("is_subordinate") & ~self.names_the_unit,
            "unit_omitted": self.omits_the_unit,
            "no_charity_inexact": ~self.of_record("is_charity") & is_inexact,
            "other_town": (near == Nearness.STATE) & self.of_query("has_town"),
            "other_state": near == Nearness.ELSEWHERE,
            "street_adds_less": is_street * names.likeness,
            "name_shared": sharing * ~is_street,
            "name_shared_far": sharing * (near < Nearness.STATE),
            "relatives_nearby": np.log(np.maximum(n_relatives, 1)) * is_inexact,
            "rival_at_street": over_run(np.maximum, self.query, fits_at_street) & ~is_street,
            "rival_exact": (exact_nearness >= near) & ~names.is_exact,
        }

    def vetoes(self) -> dict[str, Flags]:
        """Reasons why an EIN cannot be the answer."""
        asked, known = self.names.asked, self.names.known
        is_number, is_direction = self._words.is_number, self._kind["direction"]
        is_campus = self.is_institution & asked.has(self._kind["campus"])
        return {
            "number_conflict": asked.has_unmatched(is_number)
            & (known.has_unmatched(is_number) | self.names.has_other_number),
            "direction_conflict": asked.has_unmatched(is_direction)
            & known.has_unmatched(is_direction),
            "campus_companion": is_campus & self.is_companion,
            "campus_club": is_campus & self.is_hosted & self.of_record("is_subordinate"),
        }

    def doubts(self) -> dict[str, Flags]:
        """Reasons why an EIN needs a person's eye, however well it scores."""
        asked, known = self.names.asked, self.names.known
        # The first of a series often has no number.
        is_later_number = self._words.is_number & (self._words.bytes != b"1")
        is_in_series = known.has_unmatched(is_later_number) & ~known.has(self._kind["unit"])
        is_in_series &= known.credit[:, 0] > 0
        is_unlike = asked.is_missing.any(axis=1) | known.is_missing.any(axis=1)
        return {
            "unlike_name": (self.names.likeness < 0.5) & ~self.names_the_unit,
            "initials_only": (asked.credit < SLIP).all(axis=1) & (self.nearness < Nearness.ZIP),
            "companion": self.is_companion | self.asks_for_companion,
            "hosted": self.is_hosted,
            "lone_number": asked.has_unmatched(is_later_number) | is_in_series,
            "government": self.of_query("is_government") & is_unlike,
            "for_profit": self.of_query("is_for_profit") & is_unlike,
            "greek_order": self._has_other_greek_letters(),
            "far_congregation": asked.has(self._kind["congregation"]) & self._is_far,
            "shared_name": (self.of_record("n_sharing") > 1) & (self.nearness < Nearness.STATE),
        }

    @cached_property
    def is_told_apart(self) -> Flags:
        """The whole name agrees, or a chapter's own line does, and so does the address."""
        is_here = self.nearness == Nearness.STREET
        # A city can hold several bodies of a common name, not all of them on record.
        is_common = (self.of_record("n_sharing") > 10) & self.of_query("has_street")
        is_near = self.nearness >= np.where(is_common, Nearness.ZIP, Nearness.TOWN)
        is_pinned = self.has_same_words | self.names.asked.has(self._words.is_number)
        is_unit = self.names_the_unit & (is_pinned | (self.nearness >= Nearness.ZIP))
        is_whole = (self.names.is_exact | is_unit) & is_near
        is_reworded = self.has_same_words & (self.names.likeness >= 0.9) & is_here
        return np.asarray((is_whole | is_reworded) & ~self.is_hosted & ~self.omits_the_unit)

    @cached_property
    def has_same_words(self) -> Flags:
        return self._is_covered(self.names.asked) & self._is_covered(self.names.known)

    @cached_property
    def is_institution(self) -> Flags:
        """The query is a school, hospital, library or public body, and not a group of one."""
        asked = self.names.asked
        of_a_group = self._kind["companion"] | self._kind["unit"] | self._kind["greek"]
        is_one = asked.has(self._kind["institution"]) | self.of_query("is_public_body")
        return np.asarray(is_one & ~asked.has(of_a_group))

    @cached_property
    def is_companion(self) -> Flags:
        """The EIN is a foundation, auxiliary or the like, and the query does not say so."""
        names, companion = self.names, self._kind["companion"]
        by_legal_name = self.is_institution & names.legal.has_unmatched(companion)
        by_legal_name |= self.is_institution & names.is_cut_off & names.known.has(companion)
        return names.known.has_unmatched(companion) & ~self.names_the_unit | by_legal_name

    @cached_property
    def asks_for_companion(self) -> Flags:
        return self.names.asked.has_unmatched(self._kind["companion"])

    @cached_property
    def names_the_unit(self) -> Flags:
        """The query takes both name lines to explain: AMERICAN LEGION and 339 MARTIN-GRAVES."""
        names = self.names
        is_light = self._kind["form"] | self._kind["unit"]
        either = np.maximum(names.found_in_legal, names.found_in_second_line)
        is_in_both = np.minimum(names.found_in_legal, names.found_in_second_line) > 3
        is_in_both &= (names.asked.found > either + 3) & ~self.is_institution
        is_in_both |= self.of_record("is_both_lines") & self.has_same_words
        return np.asarray(is_in_both & ~names.asked.has_unmatched(~is_light))

    @cached_property
    def omits_the_unit(self) -> Flags:
        """The query gives a chapter's parent, and nothing of the line that names the chapter."""
        names = self.names
        adds_nothing = (names.found_in_second_line >= 0) & (
            names.asked.found <= names.found_in_legal
        )
        is_repeated = names.found_in_second_line > 0.8 * names.found_in_legal
        return np.asarray(self.of_record("is_subordinate") & adds_nothing & ~is_repeated)

    @cached_property
    def is_hosted(self) -> Flags:
        """The query is only the EIN's second name line, where a club names its school."""
        names = self.names
        is_unrelated = np.where(
            names.asked.has(self._kind["campus"]),
            (names.legal_likeness < 0.8) & ~self.of_record("is_school"),
            (names.legal_likeness < 0.3) & self.of_record("is_subordinate"),
        )
        is_only_there = self.of_record("is_second_line") & ~self.names_the_unit
        return np.asarray(self.is_institution & is_only_there & is_unrelated)

    @cached_property
    def _is_far(self) -> Flags:
        is_other_town = (self.nearness == Nearness.STATE) & self.of_query("has_town")
        return np.asarray(is_other_town | (self.nearness == Nearness.ELSEWHERE))

    def _has_other_greek_letters(self) -> Flags:
        is_greek = self._kind["greek"]
        rows = np.flatnonzero(self.names.asked.has(is_greek) & ~self.names.is_exact)
        ours, theirs = (
            np.take_along_axis(
                words * is_greek[words], np.argsort(~is_greek[words], stable=True), 1
            )
            for words in (self.names.asked.words[rows], self.names.known.words[rows])
        )
        differs = np.zeros(len(self.query), bool)
        differs[rows] = ((ours != theirs) & (ours > 0) & (theirs > 0)).any(axis=1)
        return differs

    def _is_covered(self, side: Side) -> Flags:
        return ~side.has_unmatched(~self._kind["form"])

    def _is_place(self, side: Side) -> Flags:
        """Which words are those of the query's town or state."""
        found = np.zeros(side.words.shape, bool)
        for word in self._words.grids[2][self.names.asked_row, :7].T:
            found |= side.words == word[:, None]
        return found


def _damped(weight: Floats) -> Floats:
    return np.log1p(weight / 3)
