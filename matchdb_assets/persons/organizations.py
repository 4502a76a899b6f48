"""The names that show themselves to be an organization's, for tables that may name nobody else.

No list knows every person's name, so a name that shows nothing is withheld.
"""

import re
import tomllib

import pyarrow as pa

from matchdb_assets.core.engine import Connection
from matchdb_assets.core.text import light_key
from matchdb_assets.persons.recipients import HERE, WORDS, is_own, is_telling
from matchdb_assets.persons.vocabulary import is_known

_GENERIC = tomllib.loads((HERE / "facility_words.toml").read_text("utf-8"))["generic"]
SERVICES = frozenset(word for word in _GENERIC.split() if not is_known(word)) - {
    *("AND", "AT", "ESTATE", "FAMILY", "FOR", "IN", "OF", "OFFICE", "PHYSICIAN", "SUITE", "THE")
}
# A person's office, title, degree or property, whatever stands beside it.
PERSONAL = re.compile(
    r"\b(CEO|CFO|CHAIR(MAN|WOMAN)?|DIRECTOR|EXECUT(OR|RIX)|FOUNDER|MANAGER|OFFICER|PRESIDENT"
    r"|RECEIVER|SECRETARY|TREASURER|TRUSTEE|TTEE|ESTATE OF|TRUST(?!.* (INC|LLC|COMPANY)\b))\b"
    r"|\b(DOCTOR|DRS?|MRS?|PASTOR|RABBI|REV) [A-Z]|(\b|INC|LLC)(C O|ATTN) |(INC|LLC) ?CO \w"
    # In OF TOWSON MD LLC, it is Maryland.
    r"|^(?!.* OF \w+( \w+)? MD LLC$).* (M ?D|D ?O|DDS|DPM|DMD|APRN|CPA|ESQ|FNP|LCSW|PHD)\b"
)
# These are surnames too, so they tell only beside two other words.
WEAK = WORDS["closers"] | {"ALLIANCE", "BANK", "BOROUGH", "CHAMBER", "CORP", "TOWN", "UNION"}
SIGNS = pa.schema(
    {
        "shown": pa.string(),
        **dict.fromkeys(("says_organization", "says_service", "marks_person"), pa.bool_()),
        "other_words": pa.list_(pa.string()),
    }
)


def read_signs(con: Connection) -> None:
    """Create `signs`: what the words of each name in `recipient` say."""
    names = con.execute("SELECT DISTINCT shown FROM recipient").fetchall()
    con.register("signs", pa.Table.from_pylist([_signs(name) for (name,) in names], SIGNS))


def _signs(shown: str) -> dict[str, object]:
    key = light_key(shown)
    words = key.split()
    # The IRS's schema drops the slash of C/O.
    care_of = key.partition(" CO ")[2].split()
    return {
        "shown": shown,
        "says_organization": any(map(_tells, words))
        or (len(words) > 2 and not WEAK.isdisjoint(words)),
        "says_service": any(map(_is_service, words)),
        "marks_person": bool(PERSONAL.search(key))
        or (len(care_of) > 1 and all(map(is_own, care_of))),
        "other_words": [w for w in words if w.isalpha() and is_own(w) and not _is_service(w)],
    }


def _tells(word: str) -> bool:
    """A trust may be a person's. Some names run their words together, as in MAINEHEALTH."""
    return (is_telling(word) and word != "TRUST") or "HEALTH" in word or "HOSPI" in word


def _is_service(word: str) -> bool:
    return word in SERVICES or word.removesuffix("S") in SERVICES
