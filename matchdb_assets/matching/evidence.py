"""What each candidate shows, and the rules that keep one from being a YES."""

from functools import cached_property

import numpy as np

from matchdb_assets.core.arrays import Flags, Ints, over_run
from matchdb_assets.matching import differences
from matchdb_assets.matching.candidates import Candidates
from matchdb_assets.matching.comparison import is_of
from matchdb_assets.matching.layout import Body, Line, Variant
from matchdb_assets.matching.nearness import Nearness
from matchdb_assets.matching.readings import Scope
from matchdb_assets.matching.shortlist import Namesakes
from matchdb_assets.matching.spelling import SLIP
from matchdb_assets.matching.terms import LARGE
from matchdb_assets.matching.words import Kind

# From how many namesakes, with those that go on after the same words, a name is a common one.
MANY, VERY_MANY = 8, 40


class Evidence:
    """Every array has one element for each candidate."""

    def __init__(self, candidates: Candidates, namesakes: Namesakes) -> None:
        self.of = of = candidates
        self.query, self.asked, self.known = of.query, of.asked, of.known
        self.nearness, self.prominence = of.address.nearness, of.entity["prominence"]
        self.namesakes = Namesakes(*(counts[of.reading] for counts in namesakes))
        self.has_street, self.has_town = (
            of.queries.has_street[of.query],
            of.queries.has_town[of.query],
        )
        self.has_place = self.has_town | of.queries.has_state[of.query]
        self.is_lacking = of.queries.where["is_lacking"][of.query]
        self.is_active = of.entity["layer"] == 1
        self.is_subordinate = of.entity["is_subordinate"]
        self.is_large = self.prominence >= LARGE
        self.is_street = self.nearness == Nearness.STREET
        self.is_local = self.nearness >= Nearness.AREA

    def says(self, flag: str) -> Flags:
        return np.asarray(self.of.queries.reading[flag][self.of.reading])

    def is_a(self, body: Body) -> Flags:
        return np.asarray(self.of.entity["body"] == body)

    def of_any(self, values: Ints | Flags) -> np.ndarray:
        """The greatest value among the candidates of the same query."""
        return over_run(np.maximum, self.query, values)

    @cached_property
    def vetoes(self) -> dict[str, Flags]:
        """Reasons why an EIN cannot be the answer."""
        found = differences.conflicts(self.asked, self.known)
        found["other_number"] |= self.asked.has_unmatched(Kind.NUMBER) & self.of.has_other_number
        is_campus = self.is_institution & self.asked.has(Kind.CAMPUS)
        is_club = self.is_subordinate | ~self.is_large | self.of.legal.has(Kind.GREEK)
        is_named_after = self.has_all_words & self.known.has_unmatched(Kind.PLAIN | Kind.UNIT)
        is_named_after &= ~self.may_be_college & ~self.is_a(Body.HOSPITAL)
        return found | {
            "campus_companion": is_campus & (self.is_companion | is_named_after),
            "campus_club": is_campus & self.is_hosted & is_club,
        }

    @cached_property
    def is_vetoed(self) -> Flags:
        return np.asarray(np.any([*self.vetoes.values()], axis=0))

    @cached_property
    def doubts(self) -> dict[str, Flags]:
        """Reasons why an EIN needs a person's eye, however well it scores."""
        asked, known, of = self.asked, self.known, self.of
        signs = differences.signs(of.words, asked, known)
        signs["companion"] = self.is_companion | asked.has_unmatched(Kind.COMPANION)
        signs["companion"] &= ~self.is_everyday_foundation
        signs["other_word"] &= ~self.is_hospital_renamed
        only_asked = differences.signs(of.words, asked, known.forgiving(known.is_missing))
        for name in ("telling_word", "other_letter", "lone_number"):
            signs[name] = np.where(self.names_the_unit, only_asked[name], signs[name])
        is_unlike = ~self.is_same_name & (of.likeness < 0.95)
        tail = of.asked_anywhere.is_tail & (asked.kinds & self.kinds_of_its_body[:, None] == 0)
        goes_on = is_of(asked.kinds_at(tail), Kind.PLAIN | Kind.UNIT)
        is_local_body = self.is_institution & ~asked.has(
            Kind.CAMPUS
        ) | self.is_hospital_asked & asked.has(Kind.DEPARTMENT)
        is_initials = (asked.credit < SLIP).all(axis=1) | (known.credit < SLIP).all(axis=1)
        is_famous = self.is_large & self.is_active & ~self.is_subordinate
        is_unplaced = self.nearness < Nearness.STATE
        return {
            "unlike_name": (of.likeness < 0.5)
            & ~self.names_the_unit
            & ~self.has_all_words
            & ~(self.is_hospital_renamed & (of.likeness > 0.2)),
            "initials_only": is_initials & (self.nearness < Nearness.ZIP) & ~is_famous,
            "hosted": self.is_hosted,
            **signs,
            "goes_on": goes_on & ~self.is_hospital_renamed,
            "other_place": of.adds_another_place & ~self.is_hospital_renamed,
            "no_college": self.is_institution
            & asked.has(Kind.CAMPUS)
            & ~self.may_be_college
            & ~(of.is_exact & (of.scope == Scope.WHOLE)),
            "government": self.says("is_government") & is_unlike,
            "business": self.says("is_business") & is_unlike,
            "far_congregation": asked.has(Kind.CONGREGATION) & self.is_far,
            "far_institution": is_local_body & (self.nearness == Nearness.ELSEWHERE),
            "state_lacking": self.is_lacking & ~self.is_local & ~self.is_unmistakable,
            "common_name": self.is_common_name & (is_unplaced | self.is_far) & ~self.is_the_head,
        }

    @cached_property
    def is_common_name(self) -> Flags:
        same, longer, _ = self.namesakes
        return np.asarray(
            (same + longer >= MANY)
            | ((same > 1) & (self.nearness < Nearness.STATE) & ~self.is_large)
        )

    @cached_property
    def is_the_head(self) -> Flags:
        """Of the candidates that have all the query's words, it is by far the likeliest."""
        fits = self.has_all_words & ~self.is_vetoed
        claim = fits * (self.prominence + 2 * self.has_same_words + self.of.entity["is_central"])
        claim = (
            claim
            + fits
            * (self.known.has_unmatched(Kind.NATION) & ~self.known.has_unmatched(Kind.PLAIN))
            * 2
        )
        same, longer, _ = self.namesakes
        lead = np.where(same + longer >= VERY_MANY, 4, 2)
        n_near = over_run(np.add, self.query, 1 * (claim > self.of_any(claim) - lead))
        is_first = fits & (claim == self.of_any(claim)) & (n_near == 1)
        return np.asarray(is_first & (self.prominence >= np.where(lead > 2, LARGE, 3)))

    @cached_property
    def is_unmistakable(self) -> Flags:
        """A large body with a distinctive name. The smaller it is, the rarer its words must be."""
        same, longer, _ = self.namesakes
        is_whole = self.is_same_name | (
            self.has_same_words & (self.of.scope != Scope.PART) & self.is_large
        )
        is_rare = (self.asked.found + 3 * self.prominence >= 26) & (self.asked.found >= 8)
        is_own = ~self.is_subordinate & (
            (same + longer < MANY) | self.is_the_head & self.is_large & self.of.entity["is_central"]
        )
        return np.asarray(is_whole & is_rare & is_own & (self.prominence >= 2))

    @cached_property
    def may_be_college(self) -> Flags:
        """A school, or a body that is large or files no return, and that serves no other."""
        is_public = ~self.of.entity["has_size"] & self.is_large
        is_other = (is_public | (self.prominence >= 7)) & ~self.is_a(Body.SUPPORTER)
        return np.asarray((self.is_a(Body.SCHOOL) | is_other) & ~self.of.legal.has(Kind.GREEK))

    @cached_property
    def kinds_of_its_body(self) -> Ints:
        """The kinds of word that only say what the IRS's codes say of the EIN."""
        kinds = {
            Body.SCHOOL: Kind.INSTITUTION,
            Body.HOSPITAL: Kind.CARE,
            Body.CONGREGATION: Kind.CONGREGATION,
        }
        return np.asarray(
            np.take([kinds.get(body, Kind(0)).value for body in Body], self.of.entity["body"])
        )

    @cached_property
    def is_told_apart(self) -> Flags:
        """The whole name agrees, or a chapter's own line does, and so does the address."""
        of = self.of
        # A city can hold several bodies of a common name, not all of them on record.
        is_common = (self.namesakes.same > 10) & self.has_street
        is_near = self.nearness >= np.where(is_common, Nearness.ZIP, Nearness.TOWN)
        is_pinned = self.has_same_words | self.asked.has(Kind.NUMBER)
        is_unit = self.names_the_unit & (is_pinned | (self.nearness >= Nearness.ZIP))
        is_whole = (self.is_same_name | is_unit) & is_near
        is_reworded = (self.has_same_words & (of.likeness >= 0.9)) | self.opens_a_long_name
        is_found = is_whole | (is_reworded & self.is_street)
        return np.asarray(is_found & ~self.is_hosted & ~self.omits_the_unit & (of.scope == 0))

    @cached_property
    def is_same_name(self) -> Flags:
        """The names are the same, but for the town or state that both are in."""
        of = self.of
        is_same = (of.likeness == 1) & ~of.omits_its_place & ~of.is_cut_off
        return np.asarray(of.is_exact | (is_same & (of.adds_its_place | of.omits_shared_place)))

    @cached_property
    def has_all_words(self) -> Flags:
        return ~self.asked.has_unmatched(Kind.MEANINGFUL) & (self.asked.found > 0)

    @cached_property
    def has_same_words(self) -> Flags:
        return self.has_all_words & ~self.known.has_unmatched(Kind.MEANINGFUL)

    @cached_property
    def opens_the_name(self) -> Flags:
        """The query is the first words of the name."""
        known = self.known
        is_inside = is_of(known.kinds_at(known.is_missing & ~known.is_tail), Kind.MEANINGFUL)
        is_all_there = ~self.of.asked_of_best.is_missing.any(axis=1) & self.has_all_words
        return np.asarray(is_all_there & ~is_inside & ~self.has_same_words)

    @cached_property
    def opens_a_long_name(self) -> Flags:
        return np.asarray(
            self.opens_the_name & ((self.known.credit == 1).sum(axis=1) >= 3) & ~self.is_institution
        )

    @cached_property
    def is_institution(self) -> Flags:
        """The query is a school, hospital, library or public body, and not a group of one."""
        is_one = self.asked.has(Kind.INSTITUTION) | self.says("is_public_body")
        return np.asarray(is_one & ~self.asked.has(Kind.COMPANION | Kind.UNIT | Kind.GREEK))

    @cached_property
    def is_hospital_asked(self) -> Flags:
        return self.asked.has(Kind.CARE) & ~self.asked.has(Kind.COMPANION | Kind.CAMPUS)

    @cached_property
    def is_hospital_renamed(self) -> Flags:
        """A hospital and its owner seldom have quite one name, and a town seldom has two."""
        is_here = (self.nearness >= Nearness.TOWN) & self.is_large
        return np.asarray(self.is_hospital_asked & self.is_a(Body.HOSPITAL) & is_here)

    @cached_property
    def is_companion(self) -> Flags:
        """The EIN is a foundation, auxiliary or the like, and the query does not say so."""
        of = self.of
        by_legal_name = of.legal.has_unmatched(Kind.COMPANION)
        by_legal_name |= of.is_cut_off & self.known.has(Kind.COMPANION)
        by_legal_name &= self.is_institution & ~self.is_a(Body.HOSPITAL)
        is_hospital = self.is_hospital_asked & self.is_a(Body.HOSPITAL) & (self.prominence >= 6)
        by_name = self.known.has_unmatched(Kind.COMPANION) & ~self.names_the_unit
        return np.asarray((by_name | by_legal_name) & ~is_hospital)

    @cached_property
    def is_everyday_foundation(self) -> Flags:
        """A large charity that does its own work goes by its name without FOUNDATION."""
        known, words = self.known, self.of.words
        is_other = known.is_missing & (words.bytes != b"FOUNDATION")[known.words]
        is_only_that = self.is_companion & ~is_of(known.kinds_at(is_other), Kind.MEANINGFUL)
        is_served = self.is_institution | self.says("is_government")
        is_served |= self.asked.has(
            Kind.CONGREGATION | Kind.CARE | Kind.UNIT | Kind.DEPARTMENT | Kind.GREEK
        )
        is_its_own = self.is_large & self.is_a(Body.OTHER) & ~self.asked.is_missing.any(axis=1)
        is_rival = self.has_all_words & ~self.is_companion & (self.nearness > Nearness.ELSEWHERE)
        has_rival = (
            self.of_any(is_rival * (self.prominence + 2 + 2 * self.has_same_words))
            > self.prominence
        )
        return np.asarray(is_only_that & ~is_served & is_its_own & ~has_rival)

    @cached_property
    def names_the_unit(self) -> Flags:
        """The query takes both name lines to explain: AMERICAN LEGION and 339 MARTIN-GRAVES."""
        of, asked = self.of, self.asked
        either = np.maximum(of.found_in_legal, of.found_in_second_line)
        is_in_both = np.minimum(of.found_in_legal, of.found_in_second_line) > 3
        is_in_both &= (asked.found > either + 3) & ~self.is_institution
        is_in_both |= (of.line == Line.BOTH) & self.has_same_words
        is_left = asked.is_missing & ~is_of(asked.kinds, Kind.UNIT)
        return np.asarray(is_in_both & ~is_of(asked.kinds_at(is_left), Kind.MEANINGFUL))

    @cached_property
    def omits_the_unit(self) -> Flags:
        """The query gives a chapter's parent, and nothing of the line that names the chapter."""
        of = self.of
        adds_nothing = (of.found_in_second_line >= 0) & (self.asked.found <= of.found_in_legal)
        is_repeated = of.found_in_second_line > 0.8 * of.found_in_legal
        return np.asarray(self.is_subordinate & adds_nothing & ~is_repeated & ~of.adds_its_place)

    @cached_property
    def is_hosted(self) -> Flags:
        """The query is only the EIN's second name line, where a club names its school."""
        of = self.of
        is_school = self.is_a(Body.SCHOOL) & ~of.legal.has(Kind.GREEK) & ~self.is_subordinate
        is_unrelated = np.where(
            self.asked.has(Kind.CAMPUS),
            (of.legal_likeness < 0.8) & ~is_school,
            (of.legal_likeness < 0.3) & self.is_subordinate & ~self.is_a(Body.HOSPITAL),
        )
        is_only_there = (of.line != Line.FIRST) & ~self.names_the_unit
        return np.asarray(self.is_institution & is_only_there & is_unrelated)

    @cached_property
    def is_far(self) -> Flags:
        return np.asarray((self.has_town & ~self.is_local) | (self.nearness == Nearness.ELSEWHERE))

    @cached_property
    def is_own_name(self) -> Flags:
        """The name that fits is the current legal name of an active EIN."""
        is_legal = self.of.variant == Variant.LEGAL
        return np.asarray(is_legal & self.is_active & ~self.omits_the_unit)
