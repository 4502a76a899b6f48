"""A lexicon says the same before it is loaded and after."""

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from matchdb_assets.matching.vocabulary import Lexicon

WORD = st.text("ABS", min_size=1, max_size=9)


@given(
    st.dictionaries(WORD, st.integers(1, 4), max_size=60), st.lists(WORD, min_size=1, max_size=3)
)
def test_loading_changes_no_answer(counts, words):
    known, n_eins = zip(*sorted({"": 9, **counts}.items()), strict=True)
    lexicon = Lexicon(pa.table({"word": known, "n_eins": n_eins}))

    def answers():
        return [*lexicon.respellings(" ".join(words))], [*map(lexicon.count, words)]

    before = answers()
    lexicon.load()
    assert answers() == before
