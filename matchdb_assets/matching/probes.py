"""What to look up for each query, and what finding it is worth."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from matchdb_assets.core.arrays import Flags, Floats, Ints, over_run
from matchdb_assets.matching.index.reading import MatchIndex
from matchdb_assets.matching.index.terms import (
    BELOW_TERM,
    PROMINENCE_BITS,
    Hashes,
    Mark,
    NameParts,
    Parts,
    doors_of,
    hash_of,
    term_of,
)
from matchdb_assets.matching.places import ZIP_BITS
from matchdb_assets.matching.queries import Queries
from matchdb_assets.matching.readings import Scope
from matchdb_assets.matching.vocabulary import Vocabulary
from matchdb_assets.matching.words import Kind


class Probes(NamedTuple):
    query: Ints
    term: Ints
    mark: Ints
    points: Floats
    # What the term was made from. An EIN earns points for each source once.
    source: Hashes
    # The reading whose namesakes the term counts, or -1.
    counted_for: Ints


def probes_of(queries: Queries, index: MatchIndex) -> Probes:
    names = [(reading.words, number) for number, reading in enumerate(queries.readings)]
    # A street and three more words will do without any guess.
    is_plain = queries.has_street[queries.reading["query"]] & [n.count(" ") > 2 for n, _ in names]
    is_plain |= queries.reading["is_spelled_out"] | _are_on_record(queries, index)
    lexicon = index.lexicon
    names += [
        (meant, number)
        for name, number in names
        if not is_plain[number]
        for meant in lexicon.respellings(name)
    ]
    texts, reading = pa.array([name for name, _ in names]), np.array([n for _, n in names])
    words = Vocabulary([texts, pa.array(queries.place_words)], lexicon.counts)
    grid, query = words.grids[0], queries.reading["query"][reading]
    parts = NameParts(words, grid, texts)
    is_written = np.arange(len(names)) < len(queries.readings)

    whole = parts.whole.where(parts.n_words > 0)
    placeless = parts.less((grid[:, :, None] == words.grids[1][query, None, :6]).any(axis=2))
    n_words, of_written = parts.n_words[parts.words.row], is_written[parts.words.row]
    is_part = of_written & (n_words <= 10)
    is_head = is_part & (parts.n_up_to <= 3) & (parts.n_after > 0)
    weight = words.weight[parts.word_numbers]
    # A rare word, or one that is the whole name, may be initials.
    is_initials = (n_words == 1) | ~words.is_common[parts.word_numbers]
    is_initials &= of_written & (n_words > 1) & (words.length[parts.word_numbers] <= 8)
    hospitals = np.flatnonzero(words.has(Kind.CARE)[grid].any(axis=1) & is_written)
    doors = doors_of(pa.array(queries.streets))[query]
    at_door = np.flatnonzero((doors != "") & is_written & (parts.n_words > 0))
    initials = [each.where(is_written[each.row]) for each in parts.initials()]
    worth = words.weight[grid].sum(axis=1)
    wanted = [
        (Mark.NAME, whole, 16),
        (Mark.FIRST_WORDS, whole.where(parts.n_words[whole.row] > 1), 10),
        (Mark.WORD, parts.words, weight),
        (Mark.LARGE_WORD, parts.words, weight),
        (Mark.LARGE_NAME, whole, 13),
        (Mark.INITIALS, whole, 8 + 0.7 * worth[whole.row]),
        (Mark.FIRST_LETTERS, parts.first_letters().where(parts.n_words > 0), 5),
        (Mark.NAME, placeless, 12),
        (Mark.FIRST_WORDS, placeless, 5),
        (Mark.NAME, parts.up_to.where(is_part & (parts.n_up_to > 1) & (parts.n_after > 1)), 8),
        (Mark.NAME, parts.after.where(is_part & (parts.n_up_to > 1) & (parts.n_after > 1)), 8),
        (Mark.NAME, parts.without.where(is_part & (n_words > 2)), 8),
        (Mark.LARGE_NAME, parts.up_to.where(is_head), np.where(parts.n_up_to[is_head] > 1, 8, 3)),
        (Mark.INITIALS, parts.words.where(is_initials), 6),
        *((Mark.NAME, each, 0.7 * worth[each.row] + 8) for each in initials),
        (Mark.DOOR, Parts(at_door, hash_of(doors[at_door])), 9),
        (
            Mark.HOSPITAL,
            Parts(hospitals, np.zeros(len(hospitals), np.uint64)),
            4 + 0.4 * worth[hospitals],
        ),
    ]
    sizes = [len(each.row) for _, each, _ in wanted]
    row = np.concatenate([each.row for _, each, _ in wanted])
    hashes = np.concatenate([each.hash for _, each, _ in wanted])
    mark = np.repeat([int(mark) for mark, _, _ in wanted], sizes)
    points = np.concatenate([np.zeros(n) + each[2] for n, each in zip(sizes, wanted, strict=True)])
    points *= np.where(is_written[row], 1, 0.7)
    term = term_of(hashes, mark)
    is_word = (mark == Mark.WORD) | (mark == Mark.LARGE_WORD)
    # The names that open with a single word are not posted, so all that have it are counted.
    is_counted = (np.arange(len(row)) < sum(sizes[:2])) | (mark == Mark.WORD) & (
        parts.n_words[row] == 1
    )
    source = hashes + ~is_word
    return Probes(query[row], term, mark, points, source, np.where(is_counted, reading[row], -1))


def _are_on_record(queries: Queries, index: MatchIndex) -> Flags:
    """For each reading, whether an EIN in its state has its whole query as a name."""
    names = pa.array(queries.reading["words"], pa.string())
    words = Vocabulary([names], {})
    term = term_of(NameParts(words, words.grids[0], names).whole.hash, Mark.NAME)
    state = np.maximum(queries.where["state"], queries.where["zip_state"])[queries.reading["query"]]
    first = (term << BELOW_TERM) + (state << ZIP_BITS + PROMINENCE_BITS)
    width = np.where(state > 0, 1 << ZIP_BITS + PROMINENCE_BITS, 1 << BELOW_TERM)
    keys, _ = index.postings(term)
    start = np.searchsorted(keys, first)
    is_there = start < len(keys)
    is_there[is_there] = keys[start[is_there]] < (first + width - 1)[is_there]
    is_there &= queries.reading["scope"] == Scope.WHOLE
    return over_run(np.maximum, queries.reading["query"], is_there)
