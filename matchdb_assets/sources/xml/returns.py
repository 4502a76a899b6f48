"""One return: from its bytes to its columns and rows."""

import re
from collections import defaultdict
from typing import NamedTuple

from lxml import etree

from matchdb_assets.sources.xml.members import SkipError
from matchdb_assets.sources.xml.paths import Rows, Tags, plan

FORMS = {"990": "990", "990O": "990", "990EZ": "990EZ", "990EO": "990EZ", "990PF": "990PF"}
FORMS |= {"990PR": "990PF"}
# Only comments, instructions and spaces may come before a document type.
DOCTYPE = re.compile(rb"(?:[^<]++|<\?.*?\?>|<!--.*?-->)*+<!DOCTYPE", re.DOTALL)
LAST_TAG = re.compile(rb"</(?:[\w.-]+:)?Return\s*>")
# Past so many children, lxml picks out the wanted ones faster than Python passes over the rest.
MANY_CHILDREN = 24

Row = list[str | None]


class Return(NamedTuple):
    columns: dict[str, str | None]
    # The rows of the tables that repeat.
    rows: dict[str, list[Row]]


class Reader:
    """Reads one return at a time. Nothing outside the bytes given is ever opened."""

    def __init__(self) -> None:
        # Without `huge_tree`, libxml2 refuses elements that are nested more than 256 deep.
        self._parser = etree.XMLParser(
            resolve_entities=False,
            load_dtd=False,
            no_network=True,
            collect_ids=False,
            remove_blank_text=True,
            remove_comments=True,
            remove_pis=True,
        )
        self._columns, self._root = plan().columns, _Branch(plan().tags)

    def read(self, content: bytes) -> Return:
        values: Row = [None] * len(self._columns)
        rows: dict[str, list[Row]] = defaultdict(list)
        _walk(self._parsed(content), self._root, values, rows)
        columns = dict(zip(self._columns, values, strict=True))
        form = (columns["form"] or "").strip()
        if form not in FORMS:
            raise SkipError(*(("other_form", form[:20]) if form else ("not_a_return", "no form")))
        if not re.fullmatch(r"\s*\d\d-?\d{7}\s*", columns["filer_ein"] or "", re.ASCII):
            raise SkipError("no_filer", "no EIN of nine digits")
        years = f"{columns['tax_year']} {columns['period_begin']}"
        if not (year := re.search(r"\b(19|20)\d\d\b", years, re.ASCII)):
            raise SkipError("no_year", "no tax year and no period")
        return Return(columns | {"form": FORMS[form], "tax_year": year[0]}, rows)

    def _parsed(self, content: bytes) -> etree._Element:
        if not content.lstrip(b"\xef\xbb\xbf \t\r\n")[:1]:
            raise SkipError("empty_member", "")
        # Without its NULs, the start of a file in UTF-16 reads as ASCII too.
        if DOCTYPE.match(content.replace(b"\0", b"") if b"\0" in content[:8] else content):
            raise SkipError("has_dtd", "")
        try:
            root = etree.fromstring(content, self._parser)
        except etree.XMLSyntaxError as error:
            # Only the place is kept: libxml2's message may quote a person's name.
            place = "line {}, column {}".format(*error.position)
            if "depth" in error.msg:
                raise SkipError("too_deep", place) from None
            is_cut = b"Return" in content[:1000] and not LAST_TAG.search(content)
            raise SkipError("cut_member" if is_cut else "ill_formed", place) from None
        if root.getroottree().docinfo.doctype:
            raise SkipError("has_dtd", "")
        return root


class _Branch(dict[object, "int | _Branch | None"]):
    """What to do with each child of an element, by its tag in whatever namespace."""

    MOST_TAGS_REMEMBERED = 2000

    def __init__(self, tags: Tags, rows: Rows | None = None) -> None:
        self.rows, self.wanted = rows, tuple(f"{{*}}{tag}" for tag in tags)
        self._by_name = {tag: _branch_of(step) for tag, step in tags.items()}

    def __missing__(self, tag: object) -> "int | _Branch | None":
        step = self._by_name.get(str(tag).rpartition("}")[2])
        if len(self) < self.MOST_TAGS_REMEMBERED:
            self[tag] = step
        return step


def _branch_of(step: int | Tags | Rows) -> int | _Branch:
    if isinstance(step, Rows):
        return _Branch(step.tags, step)
    return step if isinstance(step, int) else _Branch(step)


def _walk(element: etree._Element, branch: _Branch, row: Row, rows: dict[str, list[Row]]) -> None:
    for child in element.iterchildren(*branch.wanted) if len(element) > MANY_CHILDREN else element:
        if (step := branch[child.tag]) is None:
            continue
        if isinstance(step, int):
            row[step] = child.text or row[step]
        elif step.rows is None:
            _walk(child, step, row, rows)
        else:
            line: Row = [None] * step.rows.width
            _walk(child, step, line, rows)
            rows[step.rows.table].append(line)
