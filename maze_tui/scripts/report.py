"""A diagnosis in words, and as data."""

from collections.abc import Iterator
from typing import Any

from maze_tui.language import N_, _, english, ngettext
from maze_tui.scripts.causes import likely_cause
from maze_tui.scripts.diagnosis import BUG_FOUND, NO_BUG, Diagnosis
from maze_tui.scripts.recorder.log import MOST_WRITES
from maze_tui.training.evaluation.description import describe

FEW_CHANGES = 30  # so few say little about a script


def as_data(diagnosis: Diagnosis) -> dict[str, Any]:
    """What `debug --json` prints."""
    training, reading, verdict = diagnosis.training, diagnosis.reading, diagnosis.verdict
    with english():
        return {
            "env": diagnosis.environment,
            "table": _table_name(diagnosis) if training else None,
            "moves": diagnosis.moves,
            "episodes": diagnosis.episodes,
            "checked": int(reading.checked),
            "rule": reading.rule,
            "eta": reading.eta,
            "last_eta": reading.eta if reading.last_eta is None else reading.last_eta,
            "gamma": reading.gamma,
            "solved": bool(verdict.solved) if verdict else None,
            "stopped_by": diagnosis.tape.ending["how"],
            "findings": [
                {
                    "kind": finding.kind,
                    "level": finding.level,
                    "move": finding.move,
                    "line": finding.line,
                    "message": finding.message,
                }
                for finding in diagnosis.findings
            ],
            "summary": " ".join(summary(diagnosis)),
        }


def _table_name(diagnosis: Diagnosis) -> str:
    training = diagnosis.training
    assert training
    return ",".join(training.names) if training.is_double else training.names[0]


def heading(diagnosis: Diagnosis) -> str:
    parts = [diagnosis.title, diagnosis.environment]
    if diagnosis.training:
        parts.append(_("table {name}", name=_table_name(diagnosis)))
    parts.append(ngettext("{count:,} episode", "{count:,} episodes", diagnosis.episodes))
    parts.append(ngettext("{count:,} move", "{count:,} moves", diagnosis.moves))
    return " · ".join(filter(None, parts))


def summary(diagnosis: Diagnosis) -> list[str]:
    """What was checked, and what the script has learnt."""
    return [*_ending(diagnosis), *_checked(diagnosis), *_standing(diagnosis)]


def _ending(diagnosis: Diagnosis) -> Iterator[str]:
    how = diagnosis.tape.ending["how"]
    if diagnosis.tape.all("running_on"):
        yield _("The recording stopped at its limit, and the script ran on unrecorded.")
    elif how == "interrupted":
        yield _("The script was interrupted.")
    elif how == "moves":
        yield _("The script was stopped at the limit on moves. --max-moves sets it.")
    elif how == "writes":
        yield _("The script was stopped at the limit of {limit:,} writes.", limit=MOST_WRITES)


def _checked(diagnosis: Diagnosis) -> Iterator[str]:
    reading = diagnosis.reading
    count = int(reading.checked)
    if not count:
        yield _("No update could be checked.")
        if cause := _why_unchecked(diagnosis):
            yield cause
        return
    if reading.rule:
        yield ngettext(
            "Checked {count:,} update against {rule}.",
            "Checked {count:,} updates against {rule}.",
            count,
            rule=reading.title,
        )
    else:
        yield ngettext("Checked {count:,} update.", "Checked {count:,} updates.", count)
    if reading.explained < FEW_CHANGES and count >= 10 * FEW_CHANGES:
        yield _("Only {count:,} of them changed the table.", count=int(reading.explained))
    if diagnosis.others:
        yield _(
            "This is one of {tables:,} trainings in the script. The others had {count:,} updates "
            "checked.",
            tables=len(diagnosis.others) + 1,
            count=int(sum(diagnosis.others)),
        )
    if diagnosis.status == NO_BUG:
        is_whole = not any(finding.kind == "unexplained" for finding in diagnosis.findings)
        yield (
            _("No bug found.")
            if is_whole
            else _("No bug found, but some updates are not explained.")
        )


def _why_unchecked(diagnosis: Diagnosis) -> str:
    tape = diagnosis.tape
    if diagnosis.training or (tape.ending["how"] != "finished" and not len(tape.moves)):
        return ""
    if len(tape.moves):
        names = list(dict.fromkeys(event["name"] for event in tape.all("passed")))
        if names:
            said = N_("No table has the name that --table gives. These were seen: {names}.")
            return _(said, names=", ".join(names[:10]))
        return _(
            "No table with a number for each state and action was found. "
            "If there is one, name it with --table NAME."
        )
    if tape.all("continuous"):
        return _("The states of {name} are not discrete.", name=tape.all("continuous")[0]["name"])
    return _(
        "The script made no move in a Gymnasium environment, and called none of the book's "
        "functions. With your own environment, call "
        "maze_tui.record(state, action, reward, next_state, done) after each move."
    )


def _standing(diagnosis: Diagnosis) -> Iterator[str]:
    verdict, learnt = diagnosis.verdict, diagnosis.learnt
    if not (verdict and learnt):
        if learnt and not learnt.is_exact:
            yield _("The world's transition table is not known, so the policy is not judged.")
        return
    yield (
        _("The final policy solves the task.")
        if verdict.solved
        else _("The final policy does not solve the task.")
    )
    yield describe(verdict)
    if not verdict.solved and diagnosis.status != BUG_FOUND and diagnosis.reading.checked:
        yield likely_cause(learnt, verdict)
