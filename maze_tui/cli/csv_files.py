"""The CSV files that `train` and `compare` write, and how one of them is known again."""

import csv
import io
import re
from itertools import islice
from pathlib import Path
from typing import IO, TYPE_CHECKING

from maze_tui.files import replacing
from maze_tui.language import english
from maze_tui.text import spreadsheet_text
from maze_tui.training.timeline import Timeline

if TYPE_CHECKING:
    from maze_tui.studies.contender_result import ContenderResult
    from maze_tui.studies.study import Study

EPISODE_HEADING = b"episode,steps,return,change\n"
TRIAL_COLUMNS = (
    "seed",
    "solved",
    "episodes_needed",
    "moves_needed",
    "gap",
    "mean_return",
    "value",
    "optimal_value",
    "acting_value",
    "best_acting_value",
    "finishes",
)
STUDY_COLUMNS = ("contender", *TRIAL_COLUMNS, "gamma", "settings", "error")

_NUMBER = rb"(?:-?\d+(?:\.\d{0,9}[1-9])?(?:e[-+]\d\d)?|-?inf)?"  # as .7g writes it
_TEXT = rb'(?:[^,"\r\n]*|"(?:[^"]|"")*")'
_EPISODE_ROW = re.compile(rb"(\d+),\d+,%s,%s\n" % (_NUMBER, _NUMBER))
_TRIAL_ROW = re.compile(  # it has results, or else an error
    rb"%s,\d+,(?:(?:true|false)(?:,[-+.\w]*){10},%s,|,{12}%s)\n" % (_TEXT, _TEXT, _TEXT)
)


def is_our_csv(file: IO[bytes]) -> bool:
    """Whether every line is as we write it. A note, a column or a gap makes it the user's."""
    heading = file.readline(1000)
    if heading == EPISODE_HEADING:
        rows = enumerate(map(_EPISODE_ROW.fullmatch, file), 1)
        return all(row and int(row[1]) == number for number, row in rows)
    is_study = heading == ",".join(STUDY_COLUMNS).encode() + b"\n"
    return is_study and all(map(_TRIAL_ROW.fullmatch, file))


def write_episodes(run: Timeline, path: Path) -> None:
    rows = islice(zip(*run.curve, strict=True), run.episodes)
    with replacing(path) as file:
        file.write(EPISODE_HEADING)
        file.writelines(
            f"{number},{moves},{earned:.7g},{change:.7g}\n".replace("nan", "").encode()
            for number, (moves, earned, change) in enumerate(rows, 1)
        )


def write_trials(study: "Study", path: Path) -> None:
    table = csv.DictWriter(text := io.StringIO(), STUDY_COLUMNS, lineterminator="\n")
    table.writeheader()
    with english():
        for result in study.results:
            table.writerows(_trial_rows(result))
    with replacing(path) as file:
        file.write(text.getvalue().encode())


def _trial_rows(result: "ContenderResult") -> list[dict[str, object]]:
    shared: dict[str, object] = {"contender": spreadsheet_text(result.name)}
    if result.problem:
        return [shared | {"seed": result.end_seed, "error": spreadsheet_text(result.problem)}]
    if profile := result.profile:
        settings = " ".join(f"{name}={value}" for name, value in profile.settings.items())
        shared |= {"gamma": profile.gamma, "settings": spreadsheet_text(settings)}
    return [
        shared | {name: _cell(getattr(trial, name)) for name in TRIAL_COLUMNS}
        for trial in result.trials
    ]


def _cell(value: object) -> object:
    return str(value).lower() if isinstance(value, bool) else value
