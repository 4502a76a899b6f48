"""A cell as text, and back: what reading does to a value, writing undoes."""

import datetime as dt
import json
import re
from contextlib import suppress
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CellError

FORMULA = r"'*\s*[=+\-@]"
HARMLESS = r"^'*\s*([+\-]?\$?[\d,.]+([eE][+\-]?\d+)?%?|-+)\s*$"
# A number format that adds zeros, as 00000 does for a ZIP.
DIGIT_MASK = re.compile(r"00[0-]*")
TYPED = re.compile(
    r"(?P<number>-?\d+(\.\d+)?(e[+-]\d+)?)|(?P<truth>TRUE|FALSE)|(?P<date>\d{4}-\d\d-\d\d)"
    r"|(?P<instant>\d{4}-\d\d-\d\d \d\d:\d\d:[\d.]+)|(?P<time>\d+:\d\d:[\d.]+)",
    re.ASCII,
)
METADATA = b"matchdb.cells"


class CellTypes(NamedTuple):
    """What the text of a workbook's column was. It travels in the metadata of the Arrow field."""

    # The column's own formats for "number" and "date": each a code, or Excel's number for one.
    formats: dict[str, str | int]
    # Cells that were text, although they read like another kind.
    texts: list[str]

    @classmethod
    def of(cls, field: pa.Field) -> "CellTypes | None":
        stored = (field.metadata or {}).get(METADATA)
        return cls(*json.loads(stored)) if stored and field.type == pa.string() else None

    @property
    def metadata(self) -> dict[bytes, str]:
        return {METADATA: json.dumps(self)}

    @property
    def mask(self) -> str:
        code = re.sub(r'[\\"]', "", str(self.formats.get("number")))
        return code if DIGIT_MASK.fullmatch(code) else ""


def shown(value: object, mask: str = "") -> str:
    match value:
        case str():
            return value
        case bool():
            return str(value).upper()
        case float() | int():
            # A spreadsheet shows 15 digits, which hides binary noise such as 0.30000000000000004.
            digits = f"{value:.15g}" if value % 1 or abs(value) > 2**53 else f"{value:.0f}"
            if mask and digits.isdigit() and len(digits) <= mask.count("0"):
                return mask.replace("0", "{}").format(*digits.zfill(mask.count("0")))
            return digits
        case dt.datetime() if value.time() == dt.time():
            return str(value.date())
        case dt.timedelta():
            minutes, seconds = divmod(value.total_seconds(), 60)
            return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:02g}"
        case CellError():
            return value.value
        case _:
            return str(value)


def restored(text: str, mask: str = "") -> object:
    """The value that is `shown` as this text, or else the text."""
    found = TYPED.fullmatch(digits := text[:1] + text[1:].replace("-", "")) if mask else None
    with suppress(ValueError, OverflowError):
        if found and found.lastgroup == "number" and shown(float(digits), mask) == text:
            return float(digits)
        match (found := TYPED.fullmatch(text)) and found.lastgroup:
            case "number" if shown(float(text), mask) == text:
                return float(text)
            case "truth":
                return text == "TRUE"
            case "date":
                return dt.date.fromisoformat(text)
            case "instant":
                return dt.datetime.fromisoformat(text)
            case "time":
                hours, minutes, seconds = map(float, text.split(":"))
                return dt.timedelta(hours=hours, minutes=minutes, seconds=seconds)
    return text


def as_text(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    if pa.types.is_nested(column.type) or column.type in (pa.binary(), pa.large_binary()):
        return pa.array([_joined(value) for value in column.to_pylist()], pa.string())
    return column.cast(pa.string())


def _joined(value: object) -> str | None:
    if isinstance(value, list):
        return "; ".join(map(str, value))
    return None if value is None else str(value)


def marked(cells: pa.Array) -> pa.Array:
    """Put an apostrophe before text that a spreadsheet would run."""
    runs = _starting(cells, FORMULA)
    return pc.if_else(runs, pc.binary_join_element_wise("'", cells, ""), cells) if runs else cells


def unmarked(cells: pa.Array) -> pa.Array:
    if not pc.any(pc.starts_with(cells, "'")).as_py():
        return cells
    marks = _starting(cells, f"'{FORMULA}")
    return pc.if_else(marks, pc.utf8_slice_codeunits(cells, 1), cells) if marks else cells


def _starting(cells: pa.Array, pattern: str) -> pa.Array | None:
    found = pc.match_substring_regex(cells, f"^{pattern}")
    if not pc.any(found).as_py():
        return None
    return pc.and_not(found, pc.match_substring_regex(cells, HARMLESS))
