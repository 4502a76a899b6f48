"""Transforms that blank what would join two organizations: a false EIN, or a chapter's name."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from matchdb_assets import normalizer
from matchdb_assets.core.components import component_labels
from matchdb_assets.core.eins import read_ein_sql
from matchdb_assets.core.prose import counted
from matchdb_assets.plans.alike.keys import keys_of
from matchdb_assets.plans.alike.pairs import neighbours
from matchdb_assets.plans.artifacts import ROW
from matchdb_assets.plans.eins import OnRelease, is_filler
from matchdb_assets.plans.names import Names
from matchdb_assets.plans.run import Run, template
from matchdb_assets.plans.transformers import ColumnAdder, add_transformer_class

# Two names may be one body's if either has this share of its words in the other.
LEAST_SHARED = 0.8
# Each name under one EIN is compared with so many of the others.
REACH = 16


class WithoutFalseEins(OnRelease, ColumnAdder):
    """Blank the `ein` of each row that the names and states, or the release, show to be false."""

    ein: str
    use_release: bool = True
    # A column that is true where the EIN may be the matcher's own, from an earlier output.
    may_be_guess: str | None = None

    def signature(self) -> object:
        return self.use_release and super().signature()

    def added(self, run: Run, records: str) -> str:
        [ein] = run.columns(records, [self.ein])
        normalizer.install(run.con)
        run.install_macros()
        [unsure] = run.columns(records, [self.may_be_guess]) if self.may_be_guess else ["false"]
        read = f"{read_ein_sql(ein)} AS stated, {unsure} AS is_unsure"
        rows = run.table(
            f"SELECT *, {is_filler('stated')} AS is_filler FROM (SELECT {ROW}, "
            f"{self.fields(run, records)}, {read} FROM {records} WHERE {ein} IS NOT NULL)"
        )
        doubted = run.arrow(
            f"FROM {rows} WHERE is_filler OR is_unsure OR stated IN (SELECT stated FROM {rows} "
            "GROUP BY stated HAVING count(DISTINCT upper(name)) > 1) ORDER BY stated, name, " + ROW
        )
        judged = run.frame(self._with_findings(_with_bodies(doubted)))
        states = normalizer.addresses_sql(
            "(SELECT *, state AS state_raw, zip AS zip_raw, NULL::VARCHAR AS street_raw, "
            f"NULL::VARCHAR AS unit_raw, NULL::VARCHAR AS zip_plus4_raw FROM {judged})"
        )
        false = run.table(
            template("false_eins", rows=states, row=ROW, has_release=self.use_release)
        )
        if n := run.scalar(f"SELECT count(*) FROM {false}"):
            run.note(f"Set aside the EIN of {counted(n, 'row')}: a filler, a guess or a stranger's")
        return f"SELECT {ROW}, if({ROW} IN (FROM {false}), NULL, {ein}) AS {ein} FROM {records}"

    def _with_findings(self, rows: pa.Table) -> pa.Table:
        """Whether the release has each row's EIN, and what it makes of the row's name."""
        from matchdb_assets.list_matching.earlier import are_guesses

        is_known = agrees = is_another = pa.repeat(False, len(rows))
        is_guess = rows["is_unsure"]
        if self.use_release and len(rows):
            given, alone = self.match(rows), self.match(rows.drop_columns("ein"))
            is_known, check = given["ein_owner"].is_valid(), given["ein_check"]
            agrees = pc.equal(check, "agrees")
            is_another = pc.and_(pc.equal(check, "name differs"), pc.equal(alone["tier"], "YES"))
            is_guess = pc.and_(is_guess, are_guesses(rows["stated"], alone))
        found = {"is_known": is_known, "agrees": agrees, "is_another": is_another}
        found["is_guess"] = is_guess
        return pa.table(dict(zip(rows.column_names, rows.columns, strict=True)) | found)


def _with_bodies(rows: pa.Table) -> pa.Table:
    """Like names under one EIN get one `body`. A row with no name gets none."""
    if not len(rows):
        return rows.append_column("body", pa.array([], pa.int64()))
    names, ein = Names(rows["name"]), keys_of(rows["stated"].combine_chunks())
    key = ein + 3 * keys_of(names.words)
    _, first, spelling = np.unique(key, return_index=True, return_inverse=True)
    left, right = neighbours((first, ein[first], REACH))
    found = names.compare(left, right)
    is_alike = (
        np.maximum(found.left_found, found.right_found) >= LEAST_SHARED
    ) & ~found.is_distinct
    body = component_labels(len(rows), left[is_alike], right[is_alike])[first[spelling]]
    return rows.append_column("body", pa.array(body, mask=np.asarray(names.words.is_null())))


class WithoutChapterNames(OnRelease, ColumnAdder):
    """Blank the `name` of each row whose address is that of several bodies of that name."""

    street: str

    def added(self, run: Run, records: str) -> str:
        [name] = run.columns(records, [self.name])
        normalizer.install(run.con)
        rows = run.table(f"SELECT {ROW}, {self.fields(run, records)} FROM {records}")
        # Only a name that comes twice is worth the matcher's time.
        asked = run.arrow(
            f"SELECT {ROW}, name, street, unit, city, state, zip "
            f"FROM ({normalizer.names_sql(rows, 'name')}) "
            "QUALIFY count(*) OVER (PARTITION BY name_key) > 1 AND street <> '' "
            "AND coalesce(trim(dba), '') = ''"
        )
        answers = self.match(asked).select(["tier", "candidates"]).append_column("row", asked[0])
        shared = run.table(template("shared_offices", answers=run.frame(answers)))
        if n := run.scalar(f"SELECT count(*) FROM {shared}"):
            run.note(f"Set aside the name of {counted(n, 'row')} at an office that namesakes share")
        return f"SELECT {ROW}, if({ROW} IN (FROM {shared}), NULL, {name}) AS {name} FROM {records}"


add_transformer_class(WithoutFalseEins)
add_transformer_class(WithoutChapterNames)
