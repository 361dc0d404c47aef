"""Reads every table on a tape, and picks the training that the report is about."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from maze_tui.language import N_
from maze_tui.scripts.findings import BUG, NOTE, RULES, Finding, Reading, Stated, later
from maze_tui.scripts.recorder.log import GAMMA_NAMES
from maze_tui.scripts.rules import behaviour, entries
from maze_tui.scripts.rules.differences import LEAST_EVIDENCE, at_update, difference
from maze_tui.scripts.rules.monte_carlo import read_monte_carlo, waits_for_the_end
from maze_tui.scripts.rules.policy_gradient import read_policy_gradient
from maze_tui.scripts.rules.value_updates import read_value_updates
from maze_tui.scripts.tape import Tape
from maze_tui.scripts.trainings.assemble import assemble, table_groups, take_turns, training_moves
from maze_tui.scripts.trainings.stretches import halves_of
from maze_tui.scripts.trainings.training import Training


@dataclass
class Checked:
    training: Training
    reading: Reading

    @property
    def likeness(self) -> tuple[bool, int, bool, float, bool]:
        """How much it looks like the table that the script learns. A table of rewards does not."""
        training, reading = self.training, self.reading
        looks_ahead = bool(reading.explained) and reading.gamma != 0 and reading.rule is not None
        changes = int(np.count_nonzero(training.change_counts))
        is_lasting = changes > 0 and not training.forgets
        own = np.count_nonzero(training.ledger.entry == training.entry[training.ledger.step - 1])
        explained = reading.explained if looks_ahead else 0
        return looks_ahead, explained, is_lasting, int(own), bool(training.keys)


def check(tape: Tape, stated: Stated) -> list[Checked]:
    """Each training on the tape. The first is the one to show: it has a bug, or is the longest."""
    if not len(tape.moves):
        return []
    with np.errstate(all="ignore"):
        candidates = sorted(_candidates(tape, stated), key=lambda each: each.likeness, reverse=True)
        chosen: list[Checked] = []
        is_taken = np.zeros(len(tape.moves), dtype=bool)
        for each in candidates:
            is_apart = is_taken[each.training.source].mean() < 0.5
            if not chosen or (is_apart and each.reading.explained):
                is_taken[each.training.source] = True
                each.reading.findings += _more_findings(each.training, each.reading, stated)
                chosen.append(each)
    return sorted(chosen, key=lambda each: (not each.reading.has_bug, -each.reading.explained))


def _candidates(tape: Tape, stated: Stated) -> Iterator[Checked]:
    for stretches in table_groups(tape):
        source = training_moves(tape, stretches)
        if not len(source):
            continue
        training = assemble(tape, stretches, source)
        halves = [] if training.keys else halves_of(tape, stretches[0])
        if halves and take_turns(*halves):
            stretches = halves
            training = assemble(tape, stretches, source)
        reading = _read(training, stated)
        if training.environment["name"] is None and (reading.has_bug or not reading.explained):
            # `record` may stand after the update.
            shifted = assemble(tape, stretches, source, early=1)
            other = _read(shifted, stated)
            if not shifted.strays.any() and other.explained:
                training, reading = shifted, other
        if len(reading.idle):
            source = source[~np.isin(training.episode, reading.idle)]
            del training, reading
            training = assemble(tape, stretches, source)
            reading = _read(training, stated)
        if training.keys or len(stretches[0].active):
            yield Checked(training, reading)


def _read(training: Training, stated: Stated) -> Reading:
    if training.is_policy:
        return read_policy_gradient(training, stated)
    if waits_for_the_end(training):
        reading = read_monte_carlo(training, stated)
        if reading.rule:
            return reading
    return read_value_updates(training, stated)


def _more_findings(training: Training, reading: Reading, stated: Stated) -> Iterator[Finding]:
    """Those that would be wrong to make of a table that only helps the real one."""
    changes = np.flatnonzero(training.change_counts)
    if training.ledger.is_wipe.any() and (reading.explained or not training.strays.any()):
        reading.findings[:] = [each for each in reading.findings if each.level == BUG]
        yield entries.table_reset(training)
        return
    if reading.has_bug:
        return
    if unrewarded := behaviour.never_rewarded(training):
        yield unrewarded
    elif not len(changes):
        yield _never_changed(training, stated)
    if reading.rule is None:
        if len(changes) and not reading.findings:
            said = N_("The updates fit none of the rules that are known here, so none was checked.")
            what = difference(training, reading, changes[0])
            level = BUG if stated.rule else NOTE
            yield Finding.at(training, changes[0], "unexplained", level, what, later(said))
        return
    if not training.is_policy and reading.checked > len(training) / 2:
        may_be_costs = reading.rule != "q-learning" and training.environment["world"] is None
        choice = behaviour.not_greedy(training, may_be_costs)
        if choice and (choice.level == BUG or not unrewarded):
            yield choice
    yield from _against_intentions(training, reading, stated)


def _never_changed(training: Training, stated: Stated) -> Finding:
    name, move = training.names[0], int(np.argmax(training.reward != 0))
    if not training.keys:
        said = N_(
            "The keys of the table {table} do not match the environment's states and actions."
        )
        return Finding("unexplained", NOTE, [later(said, table=name)])
    is_blank, paid = not np.nan_to_num(training.ledger.initial).any(), training.reward != 0
    if is_blank and training.is_integer and paid.sum() >= LEAST_EVIDENCE:
        said = N_(
            "The table {table} never changed, though move {move:,} paid {reward:g}. "
            "It holds whole numbers, so every small step is cut to 0. Use dtype=float."
        )
        note = later(said, table=name, move=move + 1, reward=training.reward[move])
        return Finding.at(training, move, "integer-table", BUG, note)
    said = N_(
        "The table {table} never changed, though move {move:,} paid {reward:g}. Check that the "
        "update is run for every move, the last one too, and that its result is stored."
    )
    note = later(said, table=name, move=move + 1, reward=training.reward[move])
    is_due = is_blank and paid.any() and training.tape.ending["how"] == "finished"
    # A random baseline beside an unused table leaves the same record, but for its choices.
    if is_due and (stated.rule or behaviour.breaks_ties_by_order(training)):
        return Finding.at(training, move, "wrong-step", BUG, note)
    return Finding.at(training, move, "unexplained", NOTE, note)


def _against_intentions(training: Training, reading: Reading, stated: Stated) -> Iterator[Finding]:
    """Where the script is a sound learner, but not the one that its author has in mind."""
    book = reading.textbook
    old = training.ledger.at(book.entry[:20_000], book.step[:20_000] - 1)
    first = int(np.argmax(abs(book.value[:20_000] - old) > 0))
    meant = training.tape.numbers(GAMMA_NAMES)
    found = None
    if stated.rule and stated.rule != reading.rule:
        said = N_("You stated {stated}, but the updates fit {rule}.")
        found = "wrong-target", later(said, stated=RULES[stated.rule], rule=reading.title)
    elif None not in (stated.gamma, reading.gamma) and not _is_near(stated.gamma, reading.gamma):
        said = N_("You stated γ {stated:g}, but the updates fit γ {found:g}.")
        found = "wrong-target", later(said, stated=stated.gamma, found=reading.gamma)
    elif stated.eta and reading.last_eta is None and not _is_near(stated.eta, reading.eta):
        said = N_("You stated η {stated:g}, but the updates fit η {found:g}.")
        found = "wrong-step", later(said, stated=stated.eta, found=reading.eta)
    elif reading.gamma == 0 and meant and min(meant) > 0 and stated.gamma is None:
        said = N_(
            "The script's γ is {gamma:g}, but no update looks ahead: each target is the reward "
            "alone. Check the test for the episode's end."
        )
        found = "wrong-target", later(said, gamma=meant[0])
    if found:
        finding = at_update(training, reading, first, found[0], BUG)
        yield replace(finding, sentences=[found[1]])
    elif reading.gamma and meant and not any(_is_near(each, reading.gamma) for each in meant):
        said = N_("The script has a γ of {gamma:g}, but its updates fit {rule}.")
        finding = at_update(training, reading, first, "wrong-target", NOTE)
        yield replace(finding, sentences=[later(said, gamma=meant[0], rule=reading.title)])
    if (
        stated.rule and not found
    ):  # with the rule stated, there is no other that an update might follow
        reading.findings[:] = [
            replace(each, level=BUG) if each.kind == "unexplained" and reading.unexplained else each
            for each in reading.findings
        ]


def _is_near(one: float | None, other: float | None) -> bool:
    return abs((one or 0) - (other or 0)) <= 1e-3 * abs(one or 0)
