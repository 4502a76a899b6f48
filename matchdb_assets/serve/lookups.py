"""The sections of every organization, worked out once for a release.

DuckDB plans each query anew, even a prepared one, and that takes half of a lookup's time. So a
server that is asked for many organizations runs each section's query for all of them.
"""

import logging
import tempfile
import threading
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import count
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from matchdb_assets.core.eins import bare_ein
from matchdb_assets.core.engine import records
from matchdb_assets.query import lookup
from matchdb_assets.query.opened import OpenRelease
from matchdb_assets.query.wanted import BY_FIRST_DIGIT
from matchdb_assets.release.views import Views

Rows = list[dict[str, Any]]

# So many lookups are a program's, and more will follow.
LOOKUPS_BEFORE_PREPARING = 100
BLOCK_ROWS = 1024

logger = logging.getLogger(__name__)


class _Block(NamedTuple):
    """Some rows of a section in the order of their EINs, compressed, in the temporary file."""

    first: str
    last: str
    start: int
    n_stored: int
    n_bytes: int
    schema: pa.Schema


class Lookups:
    """Any number of threads may share it."""

    def __init__(self, opened: OpenRelease) -> None:
        self._opened, self._has_people = opened, bool(opened.release.entries("officer"))
        self._n_asked = count(1)
        # It has no name, so it is gone however the server ends.
        self._file, self._lock = tempfile.TemporaryFile(), threading.Lock()  # noqa: SIM115
        # By the EIN's first digit, and then by section.
        self._blocks: dict[int, dict[str, list[_Block]]] = {}

    def close(self) -> None:
        with self._lock, suppress(OSError):
            self._blocks = {}
            self._file.close()

    def of(self, ein: str, sections: Collection[str]) -> dict[str, Rows]:
        """Some of an organization's sections, or with none, all."""
        with self._lock:
            if ready := self._blocks.get(int(bare_ein(ein)[0])):
                names = (name for name in ready if name in sections or not sections)
                return {name: self._read(ready[name], ein) for name in names}
        if next(self._n_asked) == LOOKUPS_BEFORE_PREPARING:
            threading.Thread(target=self.prepare).start()
        return self._opened.lookup([ein], people=self._has_people, sections=sections, fetch=records)

    def prepare(self) -> None:
        """It has an engine of its own, which leaves the other cores to the requests."""
        release = self._opened.release
        try:
            names = lookup.sections_of(release, self._has_people)
            with Views(release, threads=1) as views:
                for digit, wanted in enumerate(BY_FIRST_DIGIT):
                    with views.session() as session:
                        self._blocks[digit] = {
                            name: [*self._stored(session.con.sql(sql).to_arrow_reader(BLOCK_ROWS))]
                            for name, sql in lookup.queries(session, wanted, None, names)
                        }
            logger.info("Every organization of %s is now ready to be looked up.", release.build)
        except _NoLongerServedError:
            pass
        except Exception as error:
            self.close()
            logger.warning("Organizations are still looked up one by one. %s", error)

    def _stored(self, rows: pa.RecordBatchReader) -> Iterator[_Block]:
        schema = rows.schema
        for batch in filter(len, rows):
            plain = batch.serialize()
            packed = pa.compress(plain, "zstd")
            with self._lock:
                if self._file.closed or not threading.main_thread().is_alive():
                    raise _NoLongerServedError
                start = self._file.seek(0, 2)
                self._file.write(packed)
            first, last = (batch["ein"][place].as_py() for place in (0, -1))
            yield _Block(first, last, start, len(packed), len(plain), schema)

    def _read(self, blocks: list[_Block], ein: str) -> Rows:
        start = bisect_left(blocks, ein, key=lambda block: block.last)
        found: Rows = []
        for block in blocks[start : bisect_right(blocks, ein, key=lambda block: block.first)]:
            self._file.seek(block.start)
            plain = pa.decompress(self._file.read(block.n_stored), block.n_bytes, "zstd")
            rows = pa.ipc.read_record_batch(plain, block.schema)
            found += rows.filter(pc.equal(rows["ein"], ein)).to_pylist()
        return found


class _NoLongerServedError(Exception):
    pass
