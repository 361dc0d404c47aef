"""A diagnosis in words, and as data."""

from collections import Counter
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

import numpy as np

from maze_tui.debugger.algorithms import PLANNERS
from maze_tui.debugger.diagnosis import NO_BUG, Checked, Diagnosis
from maze_tui.debugger.experiments import experiment
from maze_tui.debugger.findings import Finding
from maze_tui.debugger.formulas import filled_in
from maze_tui.debugger.learnt import MOST_JUDGED_STATES, Learnt
from maze_tui.debugger.recorder.log import MOST_WRITES
from maze_tui.debugger.trace import Site, Trace
from maze_tui.language import N_, _, english, ngettext
from maze_tui.text import brief
from maze_tui.training.evaluation.description import describe
from maze_tui.world.layout import layout_of

MOST_JUDGED = 6  # algorithms


def as_data(diagnosis: Diagnosis) -> dict[str, Any]:
    """Return what `debug --json` prints."""
    trace, algorithms = diagnosis.trace, [_algorithm(each) for each in diagnosis.checked]
    first = (
        algorithms[0]
        if algorithms
        else dict.fromkeys(["table", "rule", "eta", "last_eta", "gamma", "solved"])
    )
    with english():
        return {
            "env": diagnosis.environment,
            "moves": diagnosis.moves,
            "episodes": diagnosis.episodes,
            **{key: first[key] for key in ("table", "rule", "eta", "last_eta", "gamma", "solved")},
            "checked": sum(each.count for each in diagnosis.checked),
            "grid": next((each["grid"] for each in algorithms if each["grid"]), None),
            "stopped_by": trace.ending["how"],
            "algorithms": algorithms,
            "unchecked": [
                _place(trace, each.site) | {"reason": each.reason()} for each in diagnosis.unchecked
            ],
            "findings": [
                {"kind": finding.kind, "level": finding.level, "move": diagnosis.step_of(finding)}
                | _place(trace, finding.site)
                | {"message": " ".join(sentences_of(diagnosis, finding))}
                for finding in diagnosis.findings
            ],
            "summary": " ".join(summary(diagnosis)),
        }


def _algorithm(checked: Checked) -> dict[str, Any]:
    algorithm, trace = checked.algorithm, checked.subject.trace
    eta, last_eta = algorithm.etas or (None, None)
    layout = layout_of(checked.learnt.world) if checked.learnt else None
    return {
        "table": checked.table,
        "rule": algorithm.rule,
        "eta": eta,
        "last_eta": last_eta,
        "gamma": algorithm.gamma,
        "solved": bool(checked.verdict.solved) if checked.verdict else None,
        "grid": layout and [layout.grid.rows, layout.grid.cols],
        "runs": len(algorithm.runs),
        "updates": len(algorithm.learning_writes),
        "checked": checked.count,
        "lines": [_place(trace, site) for site in checked.lines],
    }


def _place(trace: Trace, site: Site | None) -> dict[str, Any]:
    cell, cell_line = (site and trace.cell_of(site)) or (None, None)
    file, line = (PurePath(site.file).name, site.line) if site else (None, None)
    return {"file": file, "line": line, "cell": cell, "cell_line": cell_line}


def sentences_of(diagnosis: Diagnosis, finding: Finding, has_numbers: bool = True) -> list[str]:
    trace, site = diagnosis.trace, finding.site
    first, *rest = (sentence() for sentence in finding.sentences)
    first = f"{trace.where(site)}: {first}" if site else first[:1].upper() + first[1:]
    if has_numbers and site and finding.update and (code := filled_in(trace, finding.update, site)):
        step = diagnosis.step_of(finding)
        is_move = step and diagnosis.moves
        said = (
            N_("At move {step:,} it came to `{code}`.") if is_move else N_("It came to `{code}`.")
        )
        rest.append(_(said, step=step, code=code))
    return [first, *rest]


def heading(diagnosis: Diagnosis) -> str:
    parts = [diagnosis.title, diagnosis.environment]
    if diagnosis.checked:
        parts.append(_("table {name}", name=diagnosis.checked[0].table))
    if diagnosis.moves:
        parts.append(ngettext("{count:,} episode", "{count:,} episodes", diagnosis.episodes))
        parts.append(ngettext("{count:,} move", "{count:,} moves", diagnosis.moves))
    return " · ".join(filter(None, parts))


def summary(diagnosis: Diagnosis) -> list[str]:
    """Return paragraphs on what was checked and what was not, and on what the script has learnt."""
    paragraphs = [list(_ending(diagnosis))]
    if diagnosis.trace.all("untraced"):
        return [
            _("This recording has no arithmetic to check. Run `maze-tui debug` again for that.")
        ]
    if not diagnosis.checked:
        paragraphs[0] += [_("No update could be checked."), _why_unchecked(diagnosis)]
    for place, checked in enumerate(diagnosis.checked):
        standing = _standing(checked, is_first=not place) if place < MOST_JUDGED else ()
        paragraphs.append([*_checked(checked), *standing])
    paragraphs.append([_not_checked(diagnosis)])
    return [text for each in paragraphs if (text := " ".join(filter(None, each)))]


def in_brief(diagnosis: Diagnosis) -> str:
    """Return as much of the summary as fits under a picture."""
    if not diagnosis.shown or diagnosis.trace.all("untraced"):
        return " ".join(summary(diagnosis))
    sentences = [*_ending(diagnosis), *_verdict(diagnosis.shown), _not_checked(diagnosis)]
    if diagnosis.status == NO_BUG:
        sentences.insert(0, _("Every line that learns was checked, and none has a bug."))
    return " ".join(filter(None, sentences))


def _not_checked(diagnosis: Diagnosis) -> str:
    lines = ", ".join(diagnosis.trace.where(each.site) for each in diagnosis.unchecked)
    return lines and _("Not checked: {lines}.", lines=lines)


def _ending(diagnosis: Diagnosis) -> Iterator[str]:
    how = diagnosis.trace.ending["how"]
    if diagnosis.trace.all("running_on"):
        yield _("The recording stopped at its limit, and the script ran on unrecorded.")
    elif how == "interrupted":
        yield _("The script was interrupted.")
    elif how == "moves":
        yield _("The script was stopped at the limit on moves. --max-moves sets it.")
    elif how == "writes":
        yield _("The script was stopped at the limit of {limit:,} writes.", limit=MOST_WRITES)


def _why_unchecked(diagnosis: Diagnosis) -> str:
    names = list(dict.fromkeys(each["name"] for each in diagnosis.trace.all("table")))
    if diagnosis.stated.tables and names:
        said = N_("No table has the name that --table gives. These were seen: {names}.")
        return _(said, names=", ".join(names[:10]))
    if diagnosis.unchecked or diagnosis.trace.ending["how"] != "finished":
        return ""
    return _(
        "No line was seen to work out a table's entry from that table, or from a mean of returns. "
        "Tables in lists, dicts, NumPy and pandas can be followed; neural networks cannot."
    )


def _checked(checked: Checked) -> Iterator[str]:
    algorithm, trace = checked.algorithm, checked.subject.trace
    yield _(
        "{rule} at {lines}: followed {count:,} of its {total:,} updates.",
        rule=checked.title,
        lines=", ".join(dict.fromkeys(map(trace.where, checked.lines))),
        count=checked.count,
        total=len(algorithm.learning_writes),
    )
    if len(algorithm.runs) > 1:
        yield _("It made {count:,} runs, and one is shown.", count=len(algorithm.runs))
    if checked.has_bug:
        return
    if not checked.is_sound:
        yield _("No bug was found in them, but see the notes.")
    elif algorithm.rule in PLANNERS:
        yield _("The weights of each backup are right.")
    elif algorithm.policy_updates:
        yield _("Each change of the policy has the form of a gradient.")
    elif checked.learnt and checked.learnt.picks:
        yield _("Their steps and targets are right, and so is the choice of action.")
    else:
        yield _("Their steps and targets are right. The choice of action was not checked.")


def _standing(checked: Checked, is_first: bool) -> Iterator[str]:
    if checked.learnt:
        yield _last_episodes(checked.learnt)
        yield from _verdict(checked)
        verdict = checked.verdict
        if is_first and verdict and not (verdict.solved or verdict.is_in_vain or checked.has_bug):
            yield experiment(checked.learnt)


def _verdict(checked: Checked) -> Iterator[str]:
    verdict, learnt = checked.verdict, checked.learnt
    assert learnt
    if not verdict:
        if learnt.training.is_only_walked:
            yield _("Its moves could not be told from its updates, so its world was not checked.")
        elif not (learnt.predicts or learnt.training.moves.are_backups):
            yield _("Too little of the world is known to judge the final policy.")
        return
    if not learnt.is_exact:
        yield _("What follows rests on the moves that were seen.")
    if verdict.is_in_vain:
        yield _("The final policy is the best for these rewards, but it reaches no goal.")
    elif verdict.solved:
        yield _("The final policy solves the task.")
    else:
        yield _("The final policy does not solve the task.")
    yield describe(verdict)
    if verdict.is_held_back:
        yield _(
            "That is within the time limit of {limit:,} moves.", limit=learnt.training.moves.limit
        )


def _last_episodes(learnt: Learnt) -> str:
    training = learnt.training
    starts = training.episode_starts
    count = min(100, len(starts) // 10)
    if (
        training.moves.are_backups
        or training.moves.are_guessed
        or count < 2
        or not training.moves.ended.any()
        or len(training.states) > MOST_JUDGED_STATES
    ):
        return ""
    lasts = starts[-count:] - 1
    goals = {
        (m.state, m.next_state, m.reward)
        for s in training.state[lasts].tolist()
        for m in learnt.world.moves_from(s)
        if m.at_goal
    }
    rows = zip(
        training.state[lasts].tolist(),
        training.next[lasts].tolist(),
        training.moves.ended[lasts].tolist(),
        strict=True,
    )
    reached = sum(ended and any(g[:2] == (s, to) for g in goals) for s, to, ended in rows)
    return _(
        "Of its last {count:,} episodes, random moves and all, {reached:,} reached a goal. They "
        "took {moves} moves on average.",
        count=count,
        reached=reached,
        moves=brief(float(np.diff(starts[-count - 1 :]).mean())),
    )


def findings_gone(earlier: Diagnosis, later: Diagnosis) -> list[str]:
    """Name the findings that a later run does not have. An edit may have moved their lines."""
    left = Counter(each.identity for each in later.findings)
    gone = []
    for finding in earlier.findings:
        left[finding.identity] -= 1
        if left[finding.identity] < 0:
            place = f" ({earlier.trace.where(finding.site)})" if finding.site else ""
            gone.append(finding.kind + place)
    return gone


def why_nothing_is_shown(diagnosis: Diagnosis) -> str:
    """For a script that left no table."""
    found = [each for finding in diagnosis.findings for each in sentences_of(diagnosis, finding)]
    return " ".join([_("The old recording is still on show."), *(found or summary(diagnosis))])
