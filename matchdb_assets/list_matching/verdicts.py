"""Reviewers' verdicts. Each is tied to what a row says, so it survives sorting and new rows.

No verdict is ever erased. A later one on the same row overrules it, and an undo marks it, so
any two copies can be merged. The page's `verdicts.js` follows the same rules.
"""

import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from matchdb_assets.core.eins import read_ein
from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.formats import parse_stamped, shaped, write_stamped
from matchdb_assets.matching.decider import FIELDS

FORMAT = "matchdb-verdicts/3"
FIRST_FORMAT = "matchdb-verdicts/1"
# In place of an EIN: no organization is right; the row is left to the matcher again.
NONE, CLEARED = "none", "cleared"
SEPARATOR = "\x1f"
MOST_BYTES = 2**28
KINDS = ("government", "church", "sponsor")
# The column of an output that repeats each field of a verdict.
SIGNED = {"by": "reviewed_by", "at": "reviewed_at"}
REMARKS = {"kind": "reviewed_as", "note": "review_note"}
REMARKS |= {"look_again": "look_again", "not_sanctioned": "not_sanctioned"}


@dataclass(frozen=True)
class Verdict:
    # The row's fields that are not blank.
    query: dict[str, str]
    # The EIN chosen, NONE or CLEARED.
    ein: str
    by: str = ""
    # In UTC, as 2026-04-01T09:30:00.000Z, so that the order of the texts is the order in time.
    at: str = ""
    is_undone: bool = False
    # One of KINDS. With `sponsor`, the EIN is that of the row's fiscal sponsor.
    kind: str = ""
    note: str = ""
    # The day from which the row needs another look, as 2027-06-30.
    look_again: str = ""
    # The numbers of the parties on the sanctions list that the row is like and is not: 7116, 7269.
    not_sanctioned: str = ""

    @property
    def act(self) -> tuple[str, str, str, str]:
        """What its copies under other spellings share with it."""
        return self.by, self.at, self.ein, "" if self.at else self.said

    @property
    def said(self) -> str:
        return ", ".join(self.query.values())

    @property
    def has_remarks(self) -> bool:
        """Beyond a note, which changes no decision."""
        return bool(self.kind or self.look_again or self.not_sanctioned)


@dataclass(frozen=True)
class UnappliedVerdict:
    """A verdict that decided no row, and why."""

    verdict: Verdict
    why: str
    # The first row that it is about, by the user's own number.
    row: int | None

    def __str__(self) -> str:
        row = f"row {self.row}, " if self.row else ""
        by = f" by {self.verdict.by!r}" if self.verdict.by else ""
        return f"Not applied: {row}{self.verdict.said!r} as {self.verdict.ein}{by}. {self.why}"


def read_verdicts(path: Path) -> list[Verdict]:
    if not path.is_file():
        raise MatchdbError(f"{path}: there is no such file. The review page saves it.")
    if path.stat().st_size > MOST_BYTES:
        raise MatchdbError(f"{path} is over {MOST_BYTES:,} bytes. Name the file of verdicts.")
    return parse_verdicts(path.read_bytes(), path)


def parse_verdicts(content: bytes, origin: object) -> list[Verdict]:
    again = "Save it again from the review page."
    entries = parse_stamped(content, FORMAT, origin, dict, again).get("verdicts")
    if not isinstance(entries, list):
        raise MatchdbError(f"{origin} has no list of verdicts. {again}")
    verdicts = []
    for number, entry in enumerate(entries, 1):
        try:
            verdicts.append(_checked(shaped(entry, Verdict, "ignore")))
        except ValueError as error:
            raise MatchdbError(f"{origin}, verdict {number}: {error}. {again}") from error
    if json.loads(content)["format"] == FIRST_FORMAT:
        # There, the later in the file held, whatever its time.
        return list(dict(zip(keys_of(verdicts), verdicts, strict=True)).values())
    return verdicts


def as_recorded(query: Mapping[str, str | None], cells: Mapping[str, str | None]) -> Verdict:
    """From the cells of an output, which a spreadsheet or its owner may have respelled."""
    fields = {name: text for name, text in cells.items() if text}
    if (kind := fields.pop("kind", "").lower()) in KINDS:
        fields["kind"] = kind
    if day := fields.get("look_again"):
        # One that cannot be read must not be passed over.
        fields["look_again"] = str(_day_of(day) or date.today())
    fields["not_sanctioned"] = ", ".join(
        re.findall(r"(?<![.\d])\d+", fields.get("not_sanctioned", ""))
    )
    return shaped(fields | {"query": {k: v for k, v in query.items() if v}}, Verdict)


def _day_of(text: str) -> date | None:
    for form in ("%Y-%m-%d", "%m/%d/%Y", "%m/%d/%y", "%d-%b-%y"):
        with suppress(ValueError):
            return datetime.strptime(text.split()[0], form).date()
    return None


def _checked(verdict: Verdict) -> Verdict:
    "".join(
        [*verdict.query, *verdict.query.values(), verdict.by, verdict.at, verdict.note]
    ).encode()
    if verdict.kind not in ("", *KINDS):
        raise ValueError(f"its kind {verdict.kind!r} is none of: {', '.join(KINDS)}")
    if verdict.kind == "sponsor" and verdict.ein in (NONE, CLEARED):
        raise ValueError("a project needs the EIN of its sponsor")
    if verdict.look_again:
        verdict = replace(verdict, look_again=date.fromisoformat(verdict.look_again).isoformat())
    if not re.fullmatch(r"[0-9, ]*", verdict.not_sanctioned):
        raise ValueError(f"{verdict.not_sanctioned!r} are no numbers of the sanctions list")
    if verdict.ein in (NONE, CLEARED):
        return verdict
    if not re.fullmatch(r"(EIN-)?[0-9]{2}-?[0-9]{7}", verdict.ein):
        raise ValueError(
            f"{verdict.ein!r}, for {verdict.query.get('name', '')!r}, is neither an EIN, "
            f"as EIN-12-3456789, nor {NONE!r}"
        )
    return replace(verdict, ein=str(read_ein(verdict.ein)))


def write_verdicts(path: Path, verdicts: Iterable[Verdict]) -> None:
    entries = [{k: v for k, v in vars(each).items() if v or k not in REMARKS} for each in verdicts]
    write_stamped(path, FORMAT, {"verdicts": entries})


def merged(verdicts: Sequence[Verdict]) -> list[Verdict]:
    """Each verdict once, the earliest first. One that is undone in any copy is undone."""
    kept: dict[tuple[str, ...], Verdict] = {}
    for key, verdict in zip(keys_of(verdicts), verdicts, strict=True):
        identity = key, verdict.at, verdict.by, verdict.ein
        if identity not in kept or verdict.is_undone:
            kept[identity] = verdict
    return sorted(kept.values(), key=lambda verdict: verdict.at)


def histories(verdicts: Sequence[Verdict]) -> dict[str, list[Verdict]]:
    """By the key of each row, what was decided on it and not undone. `verdicts` are merged."""
    made: dict[str, list[Verdict]] = {}
    for key, verdict in zip(keys_of(verdicts), verdicts, strict=True):
        if not verdict.is_undone:
            made.setdefault(key, []).append(verdict)
    return made


def holding(made: Mapping[str, Sequence[Verdict]]) -> dict[str, Verdict]:
    return {key: history[-1] for key, history in made.items() if history[-1].ein != CLEARED}


class VerdictsOnRows:
    """The verdicts of any number of reviewers, laid against the rows of one list."""

    def __init__(self, verdicts: Sequence[Verdict], queries: pa.Table) -> None:
        self.all = merged(verdicts)
        self._queries, self._n_rows = queries, len(queries)
        self._row_keys = query_keys(queries) if verdicts else pa.array([], pa.string())
        self._made = histories(self.all)

    def column(self, field: str = "ein") -> pa.Array:
        """For each row, a field of the verdict that holds on it, or null."""
        if not (held := holding(self._made)):
            return pa.nulls(self._n_rows, pa.string())
        found = pc.index_in(self._row_keys, pa.array(list(held)))
        values = [getattr(each, field) or None for each in held.values()]
        return pa.array(values, "str").take(found)

    def cleared(self) -> dict[int, set[int]]:
        """By row, the parties on the sanctions list that it is not."""
        cells = enumerate(self.column("not_sanctioned").to_pylist())
        return {row: {*map(int, re.findall("[0-9]+", cell))} for row, cell in cells if cell}

    def signed(self, results: pa.Table, repeated: Collection[str]) -> pa.Table:
        """The results, with who decided each row, when and under which name, if anybody did.

        A remark that is `repeated` from an earlier output gets its column even if it is now blank.
        """
        if not self.all:
            return results
        for field, name in SIGNED.items():
            results = results.append_column(name, self.column(field))
        names = pc.if_else(self.column().is_valid(), self._queries["name"], None)
        results = results.append_column("reviewed_name", names)
        for field, name in REMARKS.items():
            if (column := self.column(field)).null_count < len(column) or name in repeated:
                results = results.append_column(name, column)
        return results

    def unapplied(
        self, row_numbers: NDArray[np.int64], near: Sequence[Verdict]
    ) -> list[UnappliedVerdict]:
        """Of each reviewer's last word on each row, those that the results do not follow.

        One that holds under another spelling, or is about a row `near` one, is not lost.
        """
        last_words = {(key, each.by): each for key, made in self._made.items() for each in made}
        keys = pa.array([key for key, _ in last_words], "str")
        rows = dict(zip(last_words, pc.index_in(keys, self._row_keys).to_pylist(), strict=True))
        used = set(keys_of(near))
        found = []
        for word, verdict in last_words.items():
            latest, row = self._made[word[0]][-1], rows[word]
            if row is None and verdict.ein != CLEARED and word[0] not in used:
                found.append(UnappliedVerdict(verdict, "No row of the list says this.", None))
            elif row is not None and verdict.ein not in (CLEARED, latest.ein):
                why = f"A later verdict by {latest.by or 'someone'!r} holds: {latest.ein}."
                found.append(UnappliedVerdict(verdict, why, int(row_numbers[row])))
        return found


def table_of(queries: Sequence[Mapping[str, str]]) -> pa.Table:
    return pa.table({f: pa.array([each.get(f, "") for each in queries], "str") for f in FIELDS})


def keys_of(verdicts: Sequence[Verdict]) -> list[str]:
    if not verdicts:  # As on most requests, where Arrow's calls would be a tenth of the time.
        return []
    return list(query_keys(table_of([each.query for each in verdicts])).to_pylist())


def query_keys(queries: pa.Table) -> pa.ChunkedArray:
    """What each query says, apart from what changes when a spreadsheet saves the list again."""
    fields = [_said(queries[name], name) if name in queries.column_names else "" for name in FIELDS]
    return pc.binary_join_element_wise(*fields, SEPARATOR)


def _said(cells: pa.ChunkedArray, field: str) -> pa.ChunkedArray:
    spaced = pc.replace_substring_regex(cells.fill_null(""), r"[\s\x{A0}]+", " ")
    text = pc.utf8_lower(pc.utf8_trim_whitespace(spaced))
    if field in ("zip", "ein"):
        return pc.utf8_ltrim(pc.replace_substring_regex(text, r"-|\.0+$", ""), "0")
    return text
