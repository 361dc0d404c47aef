"""Everything that is known of one run of a script: its algorithms, findings and verdicts."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from maze_tui.debugger.algorithms import Algorithm, algorithms_in, by_site
from maze_tui.debugger.checks import check
from maze_tui.debugger.checks.subject import Subject
from maze_tui.debugger.findings import (
    BUG,
    NOTE,
    RULES,
    Finding,
    Sentence,
    Stated,
    later,
    without_repeats,
)
from maze_tui.debugger.learnt import Learnt, LimitedVerdict
from maze_tui.debugger.trace import Site, Trace
from maze_tui.debugger.training import Training
from maze_tui.debugger.updates import GAMMA_NAME, is_near
from maze_tui.debugger.world_checks import check_world
from maze_tui.errors import InputError
from maze_tui.language import N_

NO_BUG, BUG_FOUND, NOT_ALL_CHECKED = 0, 1, 2
_ELSEWHERE = {
    "process": N_("it runs in another process, which is not recorded"),
    "thread": N_("it runs in other threads, and only one is recorded"),
    "compiled": N_("it is compiled, so it cannot be traced"),
}


class Unchecked(NamedTuple):
    """A line that learns, or may, and that could not be followed."""

    site: Site
    reason: Sentence
    fits_no_rule: bool = False  # though it was followed


class Checked:
    """An algorithm, its findings, and the one of its runs that is shown."""

    def __init__(self, algorithm: Algorithm, stated: Stated) -> None:
        self.algorithm, self.subject = algorithm, Subject(algorithm)
        self.findings = check(self.subject) if algorithm.all_updates else []
        if algorithm.rule and not self.has_bug:
            self.findings += _against_intentions(self.subject, stated)
        self.subject.has_bug = self.has_bug
        self.count = len(algorithm.learning) if algorithm.rule else 0
        self.is_sound = not self.findings  # whatever its world is like
        if self.count and self.learnt:
            self.findings += check_world(self.learnt)

    @property
    def has_bug(self) -> bool:
        return any(finding.level == BUG for finding in self.findings)

    @cached_property
    def learnt(self) -> Learnt | None:
        """Of the run with the first bug, or else of the longest. None if it is too large."""
        trace, runs = self.subject.trace, self.algorithm.runs
        counts = np.bincount(
            trace.table_of[trace.writes["entry"][self.algorithm.writes]],
            minlength=len(trace.all("table")),
        )
        bugs = [each.update.entry for each in self.findings if each.update and each.level == BUG]
        shown = max(
            runs, key=lambda run: (bool(bugs) and trace.table_of[bugs[0]] in run, counts[run].sum())
        )
        try:
            return Learnt(Training(self.subject, shown)) if counts[shown].any() else None
        except InputError:
            return None

    @cached_property
    def verdict(self) -> LimitedVerdict | None:
        """At the end."""
        return self.learnt.verdict(len(self.learnt.training)) if self.learnt else None

    @property
    def table(self) -> str:
        tables = self.subject.trace.all("table")
        names = (tables[table]["name"] for table in self.algorithm.runs[0])
        return ",".join(self.learnt.training.names if self.learnt else names)

    @property
    def title(self) -> str:
        """Q-learning (η 0.5, γ 0.95)"""
        etas, gamma, settings = self.algorithm.etas, self.algorithm.gamma, []
        if etas:
            settings.append(f"η {etas[0]:.4g}" + ("" if is_near(*etas) else f" → {etas[1]:.3g}"))
        if gamma is not None:
            settings.append(f"γ {gamma:.6g}")
        name = RULES.get(self.algorithm.rule or "", "?")
        return f"{name} ({', '.join(settings)})" if settings else name

    @property
    def lines(self) -> list[Site]:
        sites = self.subject.trace.sites
        return sorted(sites[site] for site in by_site(self.algorithm.learning))


def _against_intentions(subject: Subject, stated: Stated) -> Iterator[Finding]:
    """Where the script is a sound learner, but not the one that its author has in mind."""
    algorithm = subject.algorithm
    update, etas, gamma = (
        (algorithm.looking or algorithm.all_updates)[0],
        algorithm.etas,
        algorithm.gamma,
    )
    if stated.rule and stated.rule != algorithm.rule:
        said = N_("you stated {stated}, but the updates are those of {rule}.")
        names = {"stated": RULES[stated.rule], "rule": RULES[str(algorithm.rule)]}
        yield subject.finding("wrong-target", update.site, update, said, BUG, **names)
    elif stated.gamma is not None and gamma is not None and not is_near(stated.gamma, gamma):
        said = N_("you stated γ {stated:g}, but the updates use γ {found:g}.")
        yield subject.finding(
            "wrong-target", update.site, update, said, stated=stated.gamma, found=gamma
        )
    elif stated.eta and etas and not is_near(stated.eta, etas[0]):
        said = N_("you stated η {stated:g}, but the updates use η {found:g}.")
        yield subject.finding(
            "wrong-step", update.site, update, said, stated=stated.eta, found=etas[0]
        )
    elif gamma == 1 and algorithm.looking and stated.gamma is None:
        factors = [factor for read in update.ahead for factor in read.factors]
        lines = (line for lines in subject.trace.sources.values() for line in lines)
        is_defined = any(
            GAMMA_NAME.search(line.partition("#")[0].partition("=")[0]) and "0." in line
            for line in lines
        )
        if is_defined and not algorithm.named(factors, GAMMA_NAME):
            said = N_("the script has a γ, but `{code}` is not discounted.")
            yield subject.finding("wrong-target", update.ahead[0].site, update, said, NOTE)


class Diagnosis:
    """The check of a trace. The first of `checked` is shown: it has a bug, or comes first."""

    def __init__(self, trace: Trace, stated: Stated) -> None:
        self.trace, self.stated = trace, stated
        with np.errstate(all="ignore"):
            found = [each for each in algorithms_in(trace) if self._is_wanted(each)]
            if trace.all("untraced"):
                found = _untraced(trace, found)
            elif any(not each.is_auxiliary for each in found) and not stated.tables:
                found = [each for each in found if not (each.all_updates and each.is_auxiliary)]
            self.checked = [Checked(algorithm, stated) for algorithm in found]
        self.unchecked = list({each.site: each for each in self._unchecked()}.values())
        self.checked = [each for each in self.checked if each.count or trace.all("untraced")]
        self.checked.sort(key=lambda each: (not each.has_bug, each.algorithm.only_adds_up))
        findings = [*(f for each in self.checked for f in each.findings), *self._failures()]
        self.findings = sorted(without_repeats(findings), key=lambda each: each.level != BUG)

    def _is_wanted(self, algorithm: Algorithm) -> bool:
        tables = self.trace.all("table")
        names = {tables[t]["name"].rpartition(".")[2] for run in algorithm.runs for t in run}
        wanted = {name.rpartition(".")[2] for name in self.stated.tables}
        return bool(names & wanted or not wanted)

    def _unchecked(self) -> Iterator[Unchecked]:
        trace = self.trace
        for event in trace.all("elsewhere"):
            yield Unchecked(trace.sites[event["site"]], later(_ELSEWHERE[event["where"]]))
        for event in trace.all("fault"):
            reason = later(N_("maze-tui failed to follow it, with {error}"), error=event["error"])
            yield Unchecked(trace.sites[event["site"]], reason)
        learning = {each["site"] for each in trace.all("writer") if each["learns"]}
        opaque = {each["writer"]: each["at"] for each in trace.all("opaque")}
        for algorithm in (each.algorithm for each in self.checked):
            writes = trace.writes[algorithm.writes]
            sites = {trace.all("place")[p]["site"] for p in np.unique(writes["place"]).tolist()}
            updates = algorithm.all_updates
            if algorithm.rule == "monte-carlo" and algorithm.gamma is None:
                updates = [
                    each for each in updates if not (each.is_partial and len(each.others) > 1)
                ]
            followed = {update.site for update in updates}
            is_whole = (writes["value"] == np.round(writes["value"])).all()
            for site in sorted(sites & learning) if algorithm.rule or not is_whole else ():
                if site in opaque and site not in followed:
                    code = trace.text_of(trace.sites[opaque[site]])[:80]
                    reason = later(N_("`{code}` could not be followed"), code=code)
                elif site not in followed:
                    reason = later(N_("none of its updates was traced from start to end"))
                elif not algorithm.rule:
                    reason = later(N_("its updates fit no rule that is known here"))
                else:
                    continue
                yield Unchecked(trace.sites[site], reason, site in followed)

    @property
    def title(self) -> str:
        return PurePath(self.trace.script).name

    @property
    def shown(self) -> Checked | None:
        return next((each for each in self.checked if each.learnt), None)

    @property
    def training(self) -> Training | None:
        return self.shown.learnt.training if self.shown and self.shown.learnt else None

    @property
    def environment(self) -> str | None:
        met = [*self.trace.all("environment"), *self.trace.all("made")]
        used = self.training and self.training.moves.environment
        name: str | None = used["name"] if used else met[0]["name"] if met else None
        return name

    @property
    def moves(self) -> int:
        training = self.training
        return (
            len(training) if training and not training.moves.are_backups else len(self.trace.moves)
        )

    @property
    def episodes(self) -> int:
        training = self.training
        if training and not training.moves.are_backups:
            return len(training.episode_starts) - 1
        return len(self.trace.episodes)

    def step_of(self, finding: Finding) -> int | None:
        """Return the move at which a finding shows, counted from 1 in its own run."""
        for each in self.checked:
            if finding.update and finding in each.findings and each.learnt:
                return each.learnt.training.step_of(finding.update.write)
        return (self.moves or None) if finding.kind == "script-error" else finding.step

    @property
    def status(self) -> int:
        if any(finding.level == BUG for finding in self.findings):
            return BUG_FOUND
        is_whole = any(each.count for each in self.checked) and not self.unchecked
        return NO_BUG if is_whole else NOT_ALL_CHECKED

    def _failures(self) -> Iterator[Finding]:
        ending = self.trace.ending
        for each in self.unchecked:
            said = later(N_("this line was not checked: {reason}."), reason=_Later(each.reason))
            yield Finding(
                "unexplained",
                BUG if self.stated.rule and each.fits_no_rule and not self.checked else NOTE,
                [said],
                each.site,
            )
        if ending["how"] == "error":
            said = later(N_("the script stopped with {error}"), error=ending["error"])
            hint = later(N_("(If it runs with another Python, name that one with --python PATH.)"))
            site = Site(ending["file"], ending["line"]) if ending["line"] else None
            if ending["is_missing"]:
                yield Finding("script-error", NOTE, [said, hint], site)
                return
            yield Finding("script-error", BUG, [said], site)
            if cause := ending.get("cause"):
                message = (
                    N_("`{name}` was None when the script stopped, and that comes from here.")
                    if cause["is_none"]
                    else N_(
                        "`reset()` returns (state, info), and `{name}` gets the pair. Unpack it."
                    )
                )
                site = self.trace.sites[cause["site"]]
                yield Finding("script-error", BUG, [later(message, name=cause["name"])], site)
        elif ending["how"] in ("exit", "died"):
            said = later(N_("The script ended with the status {status}."), status=ending["status"])
            yield Finding("script-error", NOTE, [said])


class _Later:
    """A field of a sentence that is a sentence itself."""

    def __init__(self, sentence: Sentence) -> None:
        self.sentence = sentence

    def __format__(self, spec: str) -> str:
        return self.sentence()


def _untraced(trace: Trace, found: list[Algorithm]) -> list[Algorithm]:
    """An old recording has every array that changed. The table is the one with most fractions."""

    def fractions(algorithm: Algorithm) -> tuple[bool, int]:
        values = trace.writes["value"][algorithm.writes]
        name = trace.all("table")[algorithm.runs[0][0]]["name"]
        return name == "theta", len(np.unique(values[values != np.round(values)]))

    return sorted(found, key=fractions, reverse=True)
