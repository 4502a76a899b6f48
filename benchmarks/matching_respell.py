"""Synthetic queries: organizations of an index, respelled as people respell them."""

import random
import re
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path

import pyarrow as pa

from matchdb_assets.core.engine import connect, read_parquet, scalar
from matchdb_assets.matching.index.layout import Body
from matchdb_assets.matching.places import STATES

DRAW = """
WITH drawn AS (
    SELECT
        ein,
        min(name_raw) FILTER (position = 1) AS name,
        min(name_raw) FILTER (variant = 2 AND line = 1 AND is_subordinate) AS unit_line,
        any_value(body) AS body,
        md5(ein::VARCHAR || ?) AS lot
    FROM {names} AS names JOIN {entities} AS entities USING (ein)
    WHERE layer = 1 AND ein % {every} = 0 AND prominence >= {prominence}
    GROUP BY ein
)
SELECT
    printf('EIN-%02d-%07d', ein // 10000000, ein % 10000000) AS true_ein, name, unit_line, body,
    street_key AS street, town AS city, {states}[place >> 17] AS state,
    lpad((place & 131071)::VARCHAR, 5, '0') AS zip
FROM drawn JOIN {addresses} USING (ein)
WHERE class_rank = 1
QUALIFY row_number() OVER (PARTITION BY ein ORDER BY place, street_key, town) = 1
ORDER BY lot
LIMIT ?
"""


def _slip(name: str, dice: random.Random) -> str:
    words = name.split()
    word = max(words, key=len)
    at = dice.randrange(len(word))
    head, tail = word[:at], word[at:]
    slips = [head + tail[1:], head + "E" + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]]
    return name.replace(word, dice.choice(slips), 1) if word.isalpha() else name


def _reordered(name: str, dice: random.Random) -> str:
    words = name.removesuffix(" INC").split()
    at = dice.randrange(len(words))
    return " ".join(words[at:] + words[:at])


def _glued(name: str, dice: random.Random) -> str:
    words = name.split()
    at = dice.randrange(max(len(words) - 1, 1))
    return " ".join([*words[:at], "".join(words[at : at + 2]), *words[at + 2 :]])


NAMES: dict[str, Callable[[str, random.Random], str]] = {
    "restyled": lambda name, _: name.title().removesuffix(" Inc").replace(" And ", " & "),
    "slip": _slip,
    "reordered": _reordered,
    "glued": _glued,
    "cut off": lambda name, dice: name[: dice.choice([30, 35, 40])].strip(),
}
PLACES = {
    "address": ("street", "city", "state", "zip"),
    "other street": ("city", "state", "zip"),
    "town": ("city", "state"),
    "state": ("state",),
    "name alone": (),
}
PLACE_SHARES = [12, 3, 2, 1, 2]


def index_rows(files: Mapping[str, Path], name: str) -> str:
    return read_parquet(path for label, path in files.items() if label.partition(".")[0] == name)


def draw(
    files: Mapping[str, Path], size: int, seed: int, prominence: int = 0
) -> list[dict[str, str]]:
    """Different active organizations, each with its EIN, name lines and address."""
    tables = {name: index_rows(files, name) for name in ("entities", "names", "addresses")}
    with connect() as con:
        n_active = scalar(
            con,
            f"SELECT count_if(layer = 1 AND prominence >= {prominence}) FROM {tables['entities']}",
        )
        every = max(n_active // (3 * size), 1) | 1
        query = DRAW.format(every=every, states=STATES[1:], prominence=prominence, **tables)
        return con.sql(query, params=[str(seed), size]).to_arrow_table().to_pylist()


def respelled(files: Mapping[str, Path], size: int, seed: int = 0) -> pa.Table:
    """`size` queries about different active EINs, with true_ein and how each was respelled."""
    dice, drawn = random.Random(seed), draw(files, size, seed)
    for row in drawn:
        row["spelling"] = dice.choice(list(NAMES))
        [row["place"]] = dice.choices(list(PLACES), PLACE_SHARES)
        if unit_line := row.pop("unit_line"):
            row["spelling"] = dice.choice(["both lines", "both lines", "second line"])
            row["name"] = (
                unit_line if row["spelling"] == "second line" else f"{row['name']} {unit_line}"
            )
        else:
            row["name"] = NAMES[row["spelling"]](row["name"], dice)
        row |= {field: None for field in PLACES["address"] if field not in PLACES[row["place"]]}
        if row["place"] == "other street":
            row["street"] = f"{dice.randrange(1, 9000)} Quince St"
    return pa.Table.from_pylist(drawn)


def _everyday(name: str, dice: random.Random, rare: set[str]) -> str:
    """What people call a large body: its name without the wrapper, tail or founder, or initials."""
    core = re.sub(r"^(THE )?((BOARD OF )?(TRUSTEES|REGENTS) OF (THE )?)?| (INC|CORP\w*)$", "", name)
    words = [word for word in core.split() if word not in ("OF", "THE", "FOR", "AND", "&")]
    tail = r" (INTERNATIONAL|GLOBAL|USA|FEDERATION|COUNCIL|SOCIETY|INSTITUTE|SERVICES|SYSTEM"
    tail += r"|UNIVERSITY|COLLEGE|CENTER)$"
    shorter = [
        re.sub(r"^(\S+( \S+){1,3}?) (FOR|OF THE|OF AMERICA|AND|&) .*", r"\1", core),
        re.sub(tail, "", core) if len(words) > 2 or words[0] in rare else core,
        re.sub(r"^(\w+ [A-Z] |((AMERICAN|NATIONAL) )+)(?=\w+ \w+)", "", core),
        "".join(word[0] for word in words)
        if 4 <= len(words) <= 6 and dice.random() < 0.3
        else core,
    ]
    return dice.choice([each for each in shorter if each != core] or [core])


def shortened(files: Mapping[str, Path], seed: int, prominence: int) -> pa.Table:
    """Queries about the bodies of some prominence or more, with a town at most."""
    dice, rows = random.Random(seed), []
    drawn = draw(files, 6000, seed, prominence)
    uses = Counter(word for row in draw(files, 6000, seed, 7) for word in row["name"].split())
    rare = {word for word, n in uses.items() if n <= 3}
    for row in drawn:
        if not row["unit_line"]:
            place = dice.choice([(), (), ("city", "state")])
            name = _everyday(row["name"], dice, rare)
            name = _everyday(name, dice, rare) if dice.random() < 0.3 else name
            # A charity that does its own work may go without its FOUNDATION.
            if row["body"] == Body.OTHER and name.split()[0] in rare:
                name = name.removesuffix(" FOUNDATION")
            rows.append({"true_ein": row["true_ein"], "name": name, "city": None, "state": None})
            rows[-1] |= {field: row[field] for field in place}
    return pa.Table.from_pylist(rows)


def chapters(files: Mapping[str, Path], size: int, seed: int = 0) -> pa.Table:
    """Chapters as their members name them: by number, by town or by second line."""
    dice, rows = random.Random(seed), []
    for row in draw(files, size, seed):
        serial, line = re.match(r"(?:[A-Z]?0*(\d+) )?(.*)", row["unit_line"] or "").groups()
        parent = re.sub(
            r".* (ASSOCIATION|ORDER) OF | (INTERNATIONAL|INC|OF THE)\b.*", "", row["name"]
        )
        if set(parent.split()) & set(line.split()) - {"OF", "THE"} and line.count(" ") > 1:
            own = " ".join(word for word in line.split() if word not in parent.split())
            name = dice.choice([line, line, f"{row['name']} {own}"])
        elif line == row["city"]:
            name = dice.choice([f"{parent} Club of {line}", f"{line} {parent}"])
        elif serial and len(serial) < 6:
            name = f"{parent} {dice.choice(['Post', 'Lodge', 'Chapter', 'Local', '#'])} {serial}"
        else:
            continue
        rows.append({field: row[field] for field in ("true_ein", "city", "state")} | {"name": name})
    return pa.Table.from_pylist(rows)
