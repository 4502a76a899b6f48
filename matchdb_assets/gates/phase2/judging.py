"""Holding the measure against the current release's, on the queries that both were asked."""

from dataclasses import dataclass

from matchdb_assets.core.engine import Connection
from matchdb_assets.gates.current import bind_released, current_release, has_withdrawn_pins
from matchdb_assets.store.checks import offending_rows
from matchdb_assets.store.step import Step
from matchdb_assets.store.table import Verdict

# The most that right answers may fall, as a share of the queries, and that precision may fall.
RIGHT_TOLERANCE = 0.02
PRECISION_TOLERANCE = 0.01
# Among a few queries, one verdict is more than either tolerance.
N_VERDICTS_SPARED = 3


@dataclass(frozen=True)
class Score:
    queries: int
    right: int
    wrong: int
    maybe: int

    @property
    def precision(self) -> float:
        return self.right / (self.right + self.wrong) if self.right + self.wrong else 1.0


def answers_hold_up(step: Step) -> Verdict:
    step.bind()
    con = step.con
    if not (scores := _scores(con, "phase2_measure")):
        return Verdict(
            True,
            "Does not apply: it needs a BMF, and Schedule I or a pinned labelled_list with some "
            "queries to hold out.",
        )
    figures: dict[str, int | float] = {"queries": scores["legal"].queries, "gain": _gain(scores)}
    for arm, score in scores.items():
        figures |= {f"{arm}_{n}": getattr(score, n) for n in ("right", "wrong", "maybe")}
        figures[f"{arm}_precision"] = round(score.precision, 4)
    release = current_release(step.workspace)
    is_comparable = release and not has_withdrawn_pins(step.workspace, release)
    if not (release and is_comparable and bind_released(step, release)):
        return Verdict(True, "There is no earlier measure to hold it against.", figures)
    before = _scores(con, "released SEMI JOIN phase2_measure USING (query_id)")
    after = _scores(con, "phase2_measure SEMI JOIN released USING (query_id)")
    if not before or not has_fallen(old := before["observed"], new := after["observed"]):
        return Verdict(True, figures=figures)
    note = (
        f"On the {new.queries:,} queries that {release.build} was also asked: right YES "
        f"{old.right:,} -> {new.right:,}, gain over legal names {_gain(before):+,} -> "
        f"{_gain(after):+,}, precision {old.precision:.3f} -> {new.precision:.3f}."
    )
    worse = """
        SELECT
            new.name, new.true_ein,
            concat_ws(' ', old.tier, old.ein) AS was, concat_ws(' ', new.tier, new.ein) AS now
        FROM released AS old JOIN phase2_measure AS new USING (arm, query_id)
        WHERE arm = 'observed' AND was <> now AND (
            (old.tier = 'YES' AND old.ein = old.true_ein)
            OR (new.tier = 'YES' AND new.ein IS DISTINCT FROM new.true_ein)
        )
    """
    return Verdict(False, note, figures, offending_rows(con, worse).rows)


def has_fallen(old: Score, new: Score) -> bool:
    """The gain is judged by the right answers: it also shrinks when legal names do better."""
    n_lost, n_more_wrong = old.right - new.right, new.wrong - old.wrong
    is_less_precise = old.right > 0 and old.precision - new.precision > PRECISION_TOLERANCE
    return n_lost > max(N_VERDICTS_SPARED, RIGHT_TOLERANCE * new.queries) or (
        # Two standard deviations of a count: a new month alone moves it by a few.
        is_less_precise and n_more_wrong > max(N_VERDICTS_SPARED, 2 * old.wrong**0.5)
    )


def _gain(scores: dict[str, Score]) -> int:
    return scores["observed"].right - scores["legal"].right


def _scores(con: Connection, verdicts: str) -> dict[str, Score]:
    rows = con.execute(f"""
        SELECT
            arm,
            count(*),
            count(*) FILTER (tier = 'YES' AND ein = true_ein),
            count(*) FILTER (tier = 'YES' AND ein IS DISTINCT FROM true_ein),
            count(*) FILTER (tier = 'MAYBE')
        FROM {verdicts} GROUP BY arm ORDER BY arm
    """).fetchall()
    return {arm: Score(*counts) for arm, *counts in rows}
