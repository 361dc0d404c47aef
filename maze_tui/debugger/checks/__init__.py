"""The properties that every correct learner has. Each check yields the ways in which one fails."""

from collections.abc import Iterator
from itertools import chain

from maze_tui.debugger.algorithms import PLANNERS, by_site
from maze_tui.debugger.checks import backups, chains, choices, policies, returns, steps, tables
from maze_tui.debugger.checks import targets as target_checks
from maze_tui.debugger.checks.subject import Subject
from maze_tui.debugger.findings import BUG, Finding, without_repeats


def check(subject: Subject) -> list[Finding]:
    """One mistake breaks several properties, so each part of the script gets its first bug."""
    algorithm, found = subject.algorithm, list(tables.check(subject))
    for updates in by_site(algorithm.policy_updates).values():
        found += _up_to_a_bug(policies.check(subject, updates))
    for updates in by_site(algorithm.updates).values():
        if algorithm.rule in PLANNERS:
            found += _up_to_a_bug(backups.check(subject, updates))
        elif algorithm.rule:
            parts = steps.check, returns.check, target_checks.check
            found += _up_to_a_bug(chain(*(part(subject, updates) for part in parts)))
    if algorithm.rule and algorithm.rule not in PLANNERS:
        if not any(finding.level == BUG for finding in found):
            found += _up_to_a_bug(chains.check(subject))
        if not any(finding.level == BUG for finding in found):
            found += _up_to_a_bug(choices.check(subject))
    return without_repeats(found)[::-1]


def _up_to_a_bug(findings: Iterator[Finding]) -> Iterator[Finding]:
    for finding in findings:
        yield finding
        if finding.level == BUG:
            return
