"""Prints what `debug` found, as text or as JSON."""

import sys
from argparse import Namespace

from maze_tui.cli.output import (
    is_terminal,
    json_line,
    output_sheet,
    styled_text,
)
from maze_tui.drawing.sheet import BAD, FAINT, STRONG, Sheet
from maze_tui.language import _
from maze_tui.scripts import report as words
from maze_tui.scripts.diagnosis import Diagnosis
from maze_tui.scripts.findings import BUG, Finding
from maze_tui.scripts.recording import Recording
from maze_tui.scripts.tape import Tape
from maze_tui.training.searching.conditions import Search, parse_condition

LAST_LINES = 6  # of the script's output


def report(recording: Recording, arguments: Namespace) -> int:
    """Print the findings, and where `--until` holds. Returns the exit status."""
    reached = None
    if arguments.until is not None:
        recording.seek(0)
        search = Search(recording, parse_condition(arguments.until, recording))
        search.go()
        reached = recording.steps if search.found else 0
    return print_diagnosis(recording.diagnosis, arguments, reached)


def print_diagnosis(diagnosis: Diagnosis, arguments: Namespace, reached: int | None = None) -> int:
    if getattr(arguments, "json", False):
        data = words.as_data(diagnosis)
        if reached:
            data |= {"stopped_by": "until", "step": reached}
        print(json_line(data), end="")
        return diagnosis.status
    sheet = output_sheet(arguments)
    sheet.wrap(words.heading(diagnosis), STRONG)
    for finding in diagnosis.findings:
        _add_finding(sheet, finding, diagnosis.tape)
    sheet.add()
    sheet.wrap(" ".join(words.summary(diagnosis)))
    if reached:
        sheet.wrap(_("At move {step:,}: {condition}", step=reached, condition=arguments.until))
    elif reached is not None:
        sheet.wrap(_("Not found before the end: {condition}", condition=arguments.until))
    if diagnosis.tape.output:
        sheet.add()
        sheet.add((_("The script's output ends:"), FAINT))
        for line in diagnosis.tape.output[-LAST_LINES:]:
            sheet.add((f"  {line}", FAINT))
    print(styled_text(sheet), end="")
    return diagnosis.status


def _add_finding(sheet: Sheet, finding: Finding, tape: Tape) -> None:
    sheet.add()
    if finding.level == BUG:
        sheet.add((_("Bug ({kind})", kind=finding.kind), BAD))
    else:
        sheet.add((_("Note ({kind})", kind=finding.kind), STRONG))
    for line in finding.lines:
        if is_terminal(sys.stdout):
            sheet.wrap(line)
        else:  # whole, for grep and for editors
            sheet.lines.append(sheet.line(line))
    if finding.place:
        file, number = finding.place
        for source in tape.sources.get(file, [])[number - 1 : number]:
            sheet.add((f"  {number} | ", FAINT), source.strip())
