"""The model's inputs. docs/how-matching-works.md says what they mean."""

import numpy as np

from matchdb_assets.core.arrays import Flags, Floats, over_run
from matchdb_assets.matching.comparison import Side, is_of, row_sums
from matchdb_assets.matching.evidence import Evidence
from matchdb_assets.matching.layout import Body, Line, Variant
from matchdb_assets.matching.nearness import Nearness
from matchdb_assets.matching.readings import Scope
from matchdb_assets.matching.spelling import SLIP
from matchdb_assets.matching.words import Kind

WEIGHED_DOUBTS = (
    "telling_word",
    "fund",
    "other_word",
    "goes_on",
    "initials_only",
    "far_congregation",
    "far_institution",
    "overshadowed",
    "no_college",
)
Features = dict[str, Floats | Flags]


def features(seen: Evidence, doubts: dict[str, Flags]) -> tuple[Features, Features]:
    """Those that may only count for a candidate, and those that may only count against it."""
    doubted: Features = {name: doubts[name] for name in WEIGHED_DOUBTS}
    groups = _of_names(seen), _of_places(seen), _of_bodies(seen), _of_rivals(seen), ({}, doubted)
    return (
        {name: values for group, _ in groups for name, values in group.items()},
        {name: values for _, group in groups for name, values in group.items()},
    )


def _of_names(seen: Evidence) -> tuple[Features, Features]:
    of, asked, known = seen.of, seen.of.asked_anywhere, seen.known
    asked_gap, known_gap = asked.total - asked.found, known.total - known.found
    is_content = ~of.is_asked_place
    return {
        "same_spelling": of.is_exact,
        "same_name": seen.is_same_name,
        "same_words": seen.has_same_words,
        "same_plain_words": ~asked.has_unmatched(Kind.PLAIN) & ~known.has_unmatched(Kind.PLAIN),
        "all_words_found": seen.has_all_words,
        "opens_the_name": seen.opens_the_name,
        "names_the_unit": seen.names_the_unit,
        "quoted": of.is_quoted,
        "letters_alike": of.letters_likeness,
        "query_covered": asked.found / asked.total,
        "record_covered": known.found / known.total,
        "rarity_shared": _damped(row_sums(asked.weight * asked.credit * is_content)),
        "same_opening": (asked.credit[:, 0] > 0)
        & ~is_of(known.kinds_at(known.is_head), Kind.MEANINGFUL),
        "first_word_found": (asked.credit[:, 0] > 0) & is_content[:, 0],
    }, {
        "words_replaced": _damped(np.minimum(asked_gap, known_gap)),
        "query_opens_otherwise": _lost(asked, asked.is_head),
        "query_goes_on": _lost(asked, asked.is_tail),
        "record_opens_otherwise": _lost(known, known.is_head) * ~seen.names_the_unit,
        "record_goes_on": _lost(known, known.is_tail),
        "loosely_spelled": row_sums(asked.weight * (asked.credit > 0) * (asked.credit < SLIP))
        / asked.total,
        "companion_on_record": seen.is_companion & ~seen.is_everyday_foundation,
        "companion_in_query": asked.has_unmatched(Kind.COMPANION),
        "form_on_record": known.has_unmatched(Kind.FORM),
        "form_in_query": asked.has_unmatched(Kind.FORM),
        "unit_on_record": known.has_unmatched(Kind.UNIT) & ~seen.names_the_unit,
        "nation_in_query": asked.has_unmatched(Kind.NATION),
        "number_on_record": known.has_unmatched(Kind.NUMBER) & ~seen.names_the_unit,
        "other_title": of.has_other_title,
        "part_of_query": of.scope == Scope.PART,
        "host_of_query": of.scope >= Scope.HOST,
        "former_name": of.variant == Variant.FORMER,
        "second_line": (of.line == Line.SECOND) & ~seen.names_the_unit,
        "second_line_of_chapter": (of.line == Line.SECOND)
        & ~seen.names_the_unit
        & seen.is_subordinate,
        "unit_omitted": seen.omits_the_unit,
    }


def _of_places(seen: Evidence) -> tuple[Features, Features]:
    of, near = seen.of, seen.nearness
    return {
        "same_street": seen.is_street,
        "same_zip": near >= Nearness.ZIP,
        "same_town": near >= Nearness.TOWN,
        "same_area": seen.is_local,
        "same_state": near >= Nearness.STATE,
        "no_street_given": seen.is_local & ~seen.has_street,
        "no_place_given": ~seen.has_place,
        "adds_its_place": of.adds_its_place,
    }, {
        "other_town": seen.is_far,
        "other_state": near == Nearness.ELSEWHERE,
        "state_lacking": seen.is_lacking & ~seen.is_local,
        "far_and_inexact": seen.is_far & ~seen.has_same_words,
        "street_adds_less": seen.is_street * of.likeness,
        "adds_another_place": of.adds_another_place,
        "omits_its_place": of.omits_its_place,
        "omits_shared_place": of.omits_shared_place,
    }


def _of_bodies(seen: Evidence) -> tuple[Features, Features]:
    asked, known = seen.asked, seen.known
    is_inexact = ~(seen.has_same_words | seen.names_the_unit)
    # Prominence counts only where no word of the query speaks against the EIN.
    fitting = seen.prominence / 4 * ~asked.has_unmatched(Kind.PLAIN)
    is_hospital = seen.is_hospital_asked & seen.is_a(Body.HOSPITAL)
    is_college = seen.is_college_asked
    has_brand = (asked.credit[:, 0] > 0) & (asked.weight[:, 0] >= 6) & ~seen.of.is_asked_place[:, 0]
    return {
        "active": seen.is_active,
        "prominence": fitting,
        "prominence_without_street": fitting * ~seen.has_street,
        "prominence_without_place": fitting * ~seen.has_place,
        "prominence_far": fitting * seen.is_far,
        "prominence_of_short_name": fitting * is_inexact,
        "prominence_at_street": seen.prominence / 4 * seen.is_street,
        "has_revenue": seen.prominence > 0,
        "head_of_namesakes": seen.is_the_head,
        "central": seen.is_central & seen.has_all_words,
        "school_for_school": seen.is_institution & seen.is_a(Body.SCHOOL),
        "hospital_for_hospital": is_hospital * seen.prominence / 8,
        "hospital_at_street": seen.is_hospital_renamed & seen.is_street,
        "hospital_in_town": seen.is_hospital_renamed,
        "hospital_of_system": has_brand
        & (seen.prominence >= 9)
        & (seen.is_a(Body.HOSPITAL) | seen.is_hospital_asked)
        & ~is_college
        & (seen.nearness >= Nearness.STATE),
        "brand": has_brand * (known.credit[:, 0] > 0) * np.maximum(seen.prominence - 6, 0) / 4,
        "unmistakable": seen.is_unmistakable & seen.is_far,
        "congregation_for_congregation": asked.has(Kind.CONGREGATION)
        & seen.is_a(Body.CONGREGATION),
    }, {
        "institution": seen.is_institution,
        "institution_extended": seen.is_institution * _damped(known.total - known.found),
        "college_inexact": is_college & is_inexact,
        "small_for_institution": (is_college | seen.is_hospital_asked & seen.is_institution)
        & ~seen.is_large,
        "companion_of_institution": (
            seen.is_institution | seen.is_hospital_asked | seen.says("is_government")
        )
        & seen.is_companion,
        "government": seen.says("is_government"),
        "subordinate": seen.is_subordinate & ~seen.names_the_unit,
        "no_charity_inexact": seen.is_a(Body.NO_CHARITY) & is_inexact,
        "supporter_inexact": seen.is_a(Body.SUPPORTER) & is_inexact,
        "private_foundation_inexact": seen.is_a(Body.PRIVATE_FOUNDATION) & is_inexact,
    }


def _of_rivals(seen: Evidence) -> tuple[Features, Features]:
    of, near = seen.of, seen.nearness
    same, longer, in_state = (np.log(np.maximum(counts, 1)) for counts in seen.namesakes)
    longer = np.minimum(longer, np.log(np.maximum(seen.n_alike, 1)))
    is_inexact = ~(seen.has_same_words | seen.names_the_unit)
    n_relatives = over_run(np.add, seen.query, 1 * (seen.is_local & (of.likeness > 0.5)))
    is_whole = (
        of.is_exact
        & ~seen.is_vetoed
        & (of.variant == Variant.LEGAL)
        & seen.is_active
        & ~seen.omits_the_unit
        & (of.scope == Scope.WHOLE)
    )
    fits_at_street = (
        seen.is_street
        & (of.likeness > 0.7)
        & ~seen.is_hosted
        & ~seen.is_vetoed
        & ~seen.is_companion
    )
    return {
        "only_one_with_all_words": seen.has_all_words
        & (over_run(np.add, seen.query, 1 * seen.has_all_words) == 1),
    }, {
        "lesser_claim": (seen.of_any(seen.claim) - seen.claim)
        / 4
        * (seen.claim > 0)
        * ~seen.is_street,
        "name_shared": in_state * ~seen.is_street * ~seen.is_the_head,
        "name_shared_far": same * (near < Nearness.STATE) * ~seen.is_the_head,
        "name_opens_others": longer * ~seen.is_local * ~seen.is_the_head,
        "relatives_nearby": np.log(np.maximum(n_relatives, 1)) * is_inexact,
        "rival_at_street": seen.of_any(fits_at_street) & ~seen.is_street,
        "rival_exact": (seen.of_any(np.where(is_whole, near, -1)) >= near)
        & ~(of.is_exact & (of.scope == Scope.WHOLE)),
        "rival_has_all_words": seen.of_any(
            seen.has_all_words
            & ~seen.is_vetoed
            & ~seen.is_companion
            & (near >= Nearness.UNKNOWN)
            & ~seen.is_far
        )
        & ~seen.has_all_words,
    }


def _lost(side: Side, is_meant: Flags) -> Floats:
    return _damped(row_sums(side.weight * is_meant * is_of(side.kinds, Kind.MEANINGFUL)))


def _damped(weight: Floats) -> Floats:
    return np.log1p(weight / 3)
