"""What `train` prints and writes about a run."""

from argparse import Namespace
from itertools import islice

from maze_tui.cli.output import json_line, output_buffer, styled_text
from maze_tui.drawing.result import draw_result
from maze_tui.drawing.why import draw_explanation
from maze_tui.language import _, english, ngettext
from maze_tui.learners.updates import Explanation
from maze_tui.training.report import finite, summary
from maze_tui.training.run import Run

MOST_PRINTED_ROWS, MOST_EXPLAINED = 1100, 20  # --json is never cut short


def result_json(run: Run, arguments: Namespace, until_holds: bool) -> str:
    with english():
        data = summary(run)
        if until_holds:
            data["stopped_by"] = "until"
        if arguments.explain:
            data["explain"] = [_explanation_data(run, *each) for each in _explanations(run).items()]
    return json_line(data)


def result_text(run: Run, arguments: Namespace, until_holds: bool) -> str:
    draw_result(buffer := output_buffer(arguments), run, MOST_PRINTED_ROWS)
    if until_holds:
        buffer.wrap(_("It stopped because this holds: {condition}", condition=arguments.until))
    elif arguments.until is not None:
        buffer.wrap(_("This never came true: {condition}", condition=arguments.until))
    explanations = _explanations(run) if arguments.explain else {}
    for explanation in islice(explanations.values(), MOST_EXPLAINED):
        buffer.add()
        draw_explanation(buffer, explanation, run.maze.action_names)
    if (more := len(explanations) - MOST_EXPLAINED) > 0:
        buffer.add(ngettext("… and {count:,} more state", "… and {count:,} more states", more))
    return styled_text(buffer)


def _explanations(run: Run) -> dict[int, Explanation]:
    """Return Why for the start, and for each state that the last episode changed."""
    start = run.maze.start
    states = dict.fromkeys([start, *(move.state for move in run.position.previous)])
    explained = {state: run.explain(state) for state in states}
    return {state: each for state, each in explained.items() if each.columns or state == start}


def _explanation_data(run: Run, state: int, explanation: Explanation) -> dict[str, object]:
    numbers = {
        run.maze.action_names[action]: {
            name: finite(row[action]) for name, row in explanation.columns.items()
        }
        for action in explanation.actions
    }
    return {"state": state, "title": explanation.title, "sentence": explanation.sentence} | numbers
