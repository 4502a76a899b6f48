"""Many recipients' names at once. Most are an organization's and no more, which a look at their
distinct words shows. Only the others go through the rules, one by one."""

import re
from enum import IntFlag, auto
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from matchdb_assets.persons import recipients as rules
from matchdb_assets.persons.vocabulary import NICKNAMES

RECIPIENT = pa.schema(
    {
        **dict.fromkeys(("name_1", "name_2", "shape", "shown", "asked", "student"), pa.string()),
        **dict.fromkeys(("own_words", "dropped_words"), pa.list_(pa.string())),
        **dict.fromkeys(("has_person", "is_for_another"), pa.bool_()),
    }
)
# A line that no rule would trim, and that Python and DuckDB read alike.
TIDY = "[[:alnum:]][ -~]*[[:alnum:].)]"


class Trait(IntFlag):
    OWN = auto()
    TELLING = auto()
    SCHOOL = auto()
    # No placeholder is made of it.
    SPECIFIC = auto()
    MAY_BE_GIVEN = auto()
    GIVEN = auto()
    # No part of a name is taken for a person's without such a word.
    PERSONAL = auto()


def _any_of(*patterns: re.Pattern[str]) -> str:
    """For DuckDB, which cannot look around. Without those tests a pattern only matches more."""
    return "|".join(re.sub(r"\(\?<?[=!][^()]*\)", "", f"(?:{p.pattern})") for p in patterns)


def marked(names: str) -> str:
    """SQL that adds to distinct names what `recipients_of` needs to know of their text."""

    def has(*patterns: re.Pattern[str]) -> str:
        return f"regexp_matches(whole, $${_any_of(*patterns)}$$)"

    return f"""
        SELECT
            *,
            regexp_full_match(name_1, '{TIDY}')
                AND (name_2 = '' OR (regexp_full_match(name_2, '{TIDY}') AND NOT {has(rules.OFFICE)}
                    AND NOT contains(light_key(name_1), light_key(name_2))))
                AND NOT {has(rules.ASIDE, rules.SCHOOL_CARE_OF)}
                AND NOT regexp_full_match(key, $${_any_of(rules.PLACEHOLDER)}$$) AS is_bare,
            name_2 <> '' OR {has(rules.PIECES, rules.TRAILING)} AS has_parts,
            -- A search for persons parts words at these, and a key does not.
            regexp_matches(whole, '[.`0-9][^ ]') AS has_glued_words
        FROM (
            SELECT *, light_key(whole) AS key
            FROM (SELECT *, trim(name_1 || ' ' || name_2, ' ') AS whole FROM {names})
        )
    """


def recipients_of(names: pa.RecordBatch) -> list[pa.RecordBatch]:
    """What `read_recipient` gives for each row of `marked`, in no order."""
    lists = pc.split_pattern(names["key"], " ")
    words, starts = lists.values.dictionary_encode(), lists.offsets.to_numpy()
    of_word = np.fromiter(map(_traits, words.dictionary.to_numpy(False)), np.uint8)
    of_word = of_word[words.indices.to_numpy()]
    traits = np.bitwise_or.reduceat(of_word, starts[:-1])
    n_long = np.add.reduceat(1 * (pc.binary_length(lists.values).to_numpy() > 1), starts[:-1])

    def has(trait: Trait) -> np.ndarray:
        return np.asarray(traits & trait.value > 0)

    is_plain = names["is_bare"].to_numpy(False) & has(Trait.TELLING) & has(Trait.SPECIFIC)
    is_plain &= ~(names["has_parts"].to_numpy(False) & has(Trait.PERSONAL))
    is_plain &= ~(has(Trait.MAY_BE_GIVEN) & (n_long == 2))

    student, has_person = np.full(len(names), "none", object), np.zeros(len(names), bool)
    rows = np.flatnonzero(is_plain & has(Trait.SCHOOL))
    student[rows] = [rules.student(key.split()) for key in names["key"].take(rows).to_pylist()]
    rows = np.flatnonzero(is_plain & (has(Trait.GIVEN) | names["has_glued_words"].to_numpy(False)))
    has_person[rows] = [*map(rules.has_person, names["whole"].take(rows).to_pylist())]
    is_own = of_word & Trait.OWN.value > 0
    own_starts = np.append(0, np.cumsum(is_own))[starts].astype(np.int32)
    plain = rules.Recipient(
        pa.repeat("organization", len(names)),
        names["whole"],
        names["whole"],
        pa.array(student),
        pa.ListArray.from_arrays(own_starts, lists.values.filter(is_own)),
        pa.repeat(pa.scalar([], pa.list_(pa.string())), len(names)),
        pa.array(has_person),
        pa.repeat(False, len(names)),
    )
    lines = names.select(["name_1", "name_2"])
    found = [pa.record_batch([*lines.columns, *plain], schema=RECIPIENT).filter(is_plain)]
    if others := lines.filter(~is_plain):
        read = map(rules.read_recipient, *(line.to_numpy(False) for line in others.columns))
        found.append(pa.record_batch([*others.columns, *zip(*read, strict=True)], schema=RECIPIENT))
    return found


@lru_cache(maxsize=1 << 17)
def _traits(word: str) -> int:
    may_open = rules.may_open_name(word)
    is_personal = word in NICKNAMES or word in rules.WORDS["titles"] or word in ("FAMILY", "ESTATE")
    holds = (
        rules.is_own(word),
        rules.is_telling(word),
        rules.is_college(word) or word in rules.SCHOOLS,
        len(word) > 1 and not word[0].isdigit() and word not in rules.WORDS["fillers"],
        rules.may_be_given(word),
        may_open,
        may_open or is_personal,
    )
    return sum(1 << place for place, is_so in enumerate(holds) if is_so)
