"""Prints what `debug` found, as text or as JSON."""

import sys
from argparse import Namespace

from maze_tui.cli.output import (
    is_terminal,
    json_line,
    output_buffer,
    styled_text,
)
from maze_tui.debugger import report as words
from maze_tui.debugger.diagnosis import Diagnosis
from maze_tui.debugger.findings import BUG, Finding
from maze_tui.debugger.recording import Recording
from maze_tui.drawing.text_buffer import BAD, FAINT, STRONG, TextBuffer
from maze_tui.language import _
from maze_tui.training.search.conditions import parse_condition
from maze_tui.training.search.until import Search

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
    buffer = output_buffer(arguments)
    buffer.wrap(words.heading(diagnosis), STRONG)
    for finding in diagnosis.findings:
        _add_finding(buffer, finding, diagnosis)
    for paragraph in words.summary(diagnosis):
        buffer.add()
        buffer.wrap(paragraph)
    if reached:
        buffer.wrap(_("At move {step:,}: {condition}", step=reached, condition=arguments.until))
    elif reached is not None:
        buffer.wrap(_("Not found before the end: {condition}", condition=arguments.until))
    if diagnosis.trace.output:
        buffer.add()
        buffer.add((_("The script's output ends:"), FAINT))
        for line in diagnosis.trace.output[-LAST_LINES:]:
            buffer.add((f"  {line}", FAINT))
    print(styled_text(buffer), end="")
    return diagnosis.status


def _add_finding(buffer: TextBuffer, finding: Finding, diagnosis: Diagnosis) -> None:
    buffer.add()
    if finding.level == BUG:
        buffer.add((_("Bug ({kind})", kind=finding.kind), BAD))
    else:
        buffer.add((_("Note ({kind})", kind=finding.kind), STRONG))
    for line in words.sentences_of(diagnosis, finding):
        if is_terminal(sys.stdout):
            buffer.wrap(line)
        else:  # whole, for grep and for editors
            buffer.lines.append(buffer.line(line))
    if finding.site:
        file, number = finding.site[:2]
        for source in diagnosis.trace.sources.get(file, [])[number - 1 : number]:
            buffer.add((f"  {number} | ", FAINT), source.strip())
