"""An .xlsx file is a zip of XML parts, which name each other through relationships."""

import io
import posixpath
import re
import shutil
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import chain
from pathlib import Path
from typing import IO, Any, NamedTuple, cast
from urllib.parse import unquote

from lxml import etree

Element = etree._Element

CONTENT_TYPES = "[Content_Types].xml"
TRUE = ("1", "true")
N_COLUMNS = 16_384
CORNER = re.compile(r"\$?([A-Z]*)\$?(\d*)")


class Area(NamedTuple):
    """Rows count from 1, as a sheet shows them, and columns from 0."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def of(cls, element: Element) -> "Area":
        first, _, last = element.get("ref", "").upper().partition(":")
        (left, top), (right, bottom) = (CORNER.findall(each)[0] for each in (first, last or first))
        return cls(int(top or 1), column_of(left), int(bottom or 2**20), column_of(right or "XFD"))

    def __str__(self) -> str:
        return f"{letters(self.left)}{self.top}:{letters(self.right)}{self.bottom}"


class Streamed(NamedTuple):
    """A part that is too long to hold."""

    pieces: Iterable[bytes]
    # Roughly. A zip must know beforehand whether a member passes 2 GB.
    n_bytes: int


@cache
def column_of(name: str) -> int:
    return sum(26**n * (int(letter, 36) - 9) for n, letter in enumerate(reversed(name or "A"))) - 1


def letters(column: int) -> str:
    return (letters(column // 26 - 1) if column > 25 else "") + chr(65 + column % 26)


def cell_columns(row: Element, tag: str) -> Iterator[tuple[int, Element]]:
    """A cell that does not say where it is follows the one before."""
    column = -1
    for cell in row.iterchildren(tag):
        ref = cell.get("r")
        column = column_of(ref.rstrip("0123456789")) if ref else column + 1
        yield column, cell


def column_ranges(sheet: Element) -> Iterator[tuple[range, Element]]:
    for each in sheet.iterfind("{*}cols/{*}col"):
        yield range(int(each.attrib["min"]) - 1, min(int(each.attrib["max"]), N_COLUMNS)), each


def hidden_columns(sheet: Element) -> set[int]:
    return {
        column
        for columns, each in column_ranges(sheet)
        if each.get("hidden") in TRUE or float(each.get("width", 1)) == 0
        for column in columns
    }


def child(parent: Element, name: str, /, **attributes: object) -> Element:
    """A new last child, in its parent's namespace."""
    values = {key: str(value) for key, value in attributes.items()}
    return etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, name), values)


def serialized(root: Element) -> bytes:
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, standalone=True)


def links_of(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


class Package:
    """It holds the file's bytes, so saving over the file meanwhile cannot shift a result's row."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        self.members = {name.replace("\\", "/").lower(): name for name in self._zip().namelist()}
        self.main = next(iter(self.related("", "officeDocument").values()), "xl/workbook.xml")

    def _zip(self) -> zipfile.ZipFile:
        return zipfile.ZipFile(io.BytesIO(self.content))

    def __contains__(self, part: str) -> bool:
        return part.lower() in self.members

    def size(self, part: str) -> int:
        return self._zip().getinfo(self.members[part.lower()]).file_size

    def read(self, part: str) -> bytes:
        return self._zip().read(self.members[part.lower()])

    def xml(self, part: str) -> Element:
        return etree.fromstring(self.read(part), etree.XMLParser(remove_comments=True))

    def related(self, part: str, kind: str) -> dict[str, str]:
        """The parts of one kind that `part` names, by the id under which it names them."""
        links = self.xml(links_of(part)) if links_of(part) in self else ()
        folder = f"/{posixpath.dirname(part)}"
        targets = {
            link.attrib["Id"]: posixpath.join(folder, unquote(link.attrib["Target"]))
            for link in links
            if link.get("Type", "").endswith(f"/{kind}")
        }
        parts = {key: posixpath.normpath(target).lstrip("/") for key, target in targets.items()}
        return {key: each for key, each in parts.items() if each in self}

    def part(self, kind: str) -> str | None:
        """The workbook's one part of this kind."""
        return next(iter(self.related(self.main, kind).values()), None)

    def each(self, part: str, *tags: str, without: re.Pattern[bytes] | None = None) -> "Elements":
        """Most of what `without` matches is cut before it is parsed."""
        file: Any = self._zip().open(self.members[part.lower()])
        file = _Thinned(file, without) if without else file
        return Elements(etree.iterparse(file, tag=tags, remove_comments=True, remove_pis=True))

    def save(self, path: Path, changed: Mapping[str, Element | Streamed | None]) -> None:
        """Copy each part, except those that are changed or, with None, left out."""
        named = {self.members.get(part.lower(), part): new for part, new in changed.items()}
        source = self._zip()
        with zipfile.ZipFile(path, "w") as target:
            for name in dict.fromkeys([*source.namelist(), *named]):
                if name in named and named[name] is None:
                    continue
                member, new = zipfile.ZipInfo(name), named.get(name)
                member.compress_type = zipfile.ZIP_DEFLATED
                member.file_size = new.n_bytes if isinstance(new, Streamed) else 0
                with io.BufferedWriter(target.open(member, "w"), 2**20) as file:
                    if new is None:
                        shutil.copyfileobj(source.open(name), file)
                    else:
                        file.writelines(new[0] if isinstance(new, Streamed) else [serialized(new)])


class _Thinned(NamedTuple):
    file: IO[bytes]
    without: re.Pattern[bytes]

    def read(self, size: int) -> bytes:
        return self.without.sub(b"", self.file.read(size))


def cells_outside(columns: Iterable[int], below_row: int) -> re.Pattern[bytes]:
    """The XML of simple values in other columns. Only one that another follows is matched, so a
    row still holds something, and no cell loses the neighbour that says where it is."""
    first, *rest = list(str(below_row))
    kept, above = "|".join(map(letters, columns)), f'[1-{first}]?[0-9]{{0,{len(rest)}}}"'
    ref = f"(?!(?:{kept})[0-9])[A-Z]++(?!{above})[0-9]++"
    value = "[^<>/]*+><v>[^<]++</v></c>"
    return re.compile(f'(?:<c r="{ref}"{value})+(?=<c r="{value})'.encode())


class Elements:
    """Some elements of a long part, one at a time."""

    def __init__(self, events: "etree.iterparse[tuple[str, Element]]") -> None:
        self.events = events
        # The part without the elements that have been passed. It is whole after the last.
        self.rest = etree.Element("unread")

    def __iter__(self) -> Iterator[Element]:
        held = None
        # One behind, because the parser may still be adding to the last element's tail.
        for _, element in chain(self.events, [("", None)]):
            if held is not None:
                yield held
                held.clear()
                if (parent := held.getparent()) is not None:
                    parent.remove(held)
            elif element is not None:
                self.rest = element.getroottree().getroot()
            held = element
        self.rest = cast(Element, self.events.root)


def numbered(rows: Iterable[Element]) -> Iterator[tuple[int, Element]]:
    """A row that does not give its number has its first cell's, or follows the one before."""
    last = 0
    for row in rows:
        ref = row.get("r") or (row[0].get("r", "") if len(row) else "")
        number = int(CORNER.findall(ref)[0][1] or last + 1)
        if number <= last:
            raise ValueError(f"row {number} comes after row {last}")
        yield (last := number), row
