"""An xlsx workbook written by SQL: cell-by-cell writers need minutes for the national files."""

import zipfile
from pathlib import Path

from matchdb_assets.sample.nation import Nation

SCHEMAS = "http://schemas.openxmlformats.org"
MAIN = f"{SCHEMAS}/spreadsheetml/2006/main"
LINKS = f"{SCHEMAS}/officeDocument/2006/relationships"
OFFICE = "application/vnd.openxmlformats-officedocument.spreadsheetml"


def _links(*targets: tuple[str, str]) -> str:
    links = "".join(
        f'<Relationship Id="rId{number}" Type="{LINKS}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(targets, 1)
    )
    return f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{links}</Relationships>'


FIXED_PARTS = {
    "[Content_Types].xml": (
        f'<Types xmlns="{SCHEMAS}/package/2006/content-types">'
        '<Default Extension="rels" '
        'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Override PartName="/xl/workbook.xml" ContentType="{OFFICE}.sheet.main+xml"/>'
        f'<Override PartName="/xl/worksheets/sheet1.xml" ContentType="{OFFICE}.worksheet+xml"/>'
        f'<Override PartName="/xl/sharedStrings.xml" ContentType="{OFFICE}.sharedStrings+xml"/>'
        "</Types>"
    ),
    "_rels/.rels": _links(("officeDocument", "xl/workbook.xml")),
    "xl/_rels/workbook.xml.rels": _links(
        ("worksheet", "worksheets/sheet1.xml"), ("sharedStrings", "sharedStrings.xml")
    ),
    "xl/workbook.xml": (
        f'<workbook xmlns="{MAIN}" xmlns:r="{LINKS}">'
        '<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>'
    ),
}


def write_workbook(nation: Nation, path: Path) -> None:
    """Write the view `sheet (row_no, cells)` as Excel would: shared strings, no empty cells."""
    nation.run("workbook")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, xml in FIXED_PARTS.items():
            with archive.open(name, "w") as member:
                member.write(xml.encode())
        nation.add_member(
            archive,
            "xl/worksheets/sheet1.xml",
            "SELECT xml FROM row_xml ORDER BY row_no",
            before=f'<worksheet xmlns="{MAIN}"><sheetData>',
            after="</sheetData></worksheet>",
        )
        nation.add_member(
            archive,
            "xl/sharedStrings.xml",
            "SELECT xml FROM shared_string ORDER BY string_no",
            before=f'<sst xmlns="{MAIN}">',
            after="</sst>",
        )
