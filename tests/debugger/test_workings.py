"""At any move, the formula has the values that the script had, and the output is that so far."""

import json
from pathlib import Path

import pytest

from maze_tui.debugger.recording import Recording
from tests.debugger import grids
from tests.debugger.agents import diagnosed

DIARY = """\
        best = max(Q[s2].values())
        target = r + gamma * best * (not done)
        old = Q[s][a]
        Q[s][a] += alpha * (target - Q[s][a])
        diary.append({"r": r, "best": best, "target": target, "alpha": alpha, "Q[s][a]": old})
        print(len(diary))
"""


def recorded(episodes, alpha):
    head, _update, tail = grids.Q_LEARNING.partition("        target =")
    head = head.replace(
        "for episode in range(120):",
        f"diary = []\nfor episode in range({episodes}):\n    alpha = {alpha}",
    )
    source = head + DIARY + tail[tail.index("        s = s2") :]
    found = diagnosed(source + "import json; json.dump(diary, open('diary', 'w'))")
    return Recording(found), json.loads(Path("diary").read_text())


@pytest.mark.parametrize("alpha", ["0.5", "0.5 * 0.999**episode"])
def test_every_value_shown_is_the_scripts_own_and_few_are_missing(alpha):
    recording, diary = recorded(700, alpha)
    assert recording.diagnosis.shown.count < len(diary) / 2  # so most were not traced
    shown, steps = 0, range(1, len(diary), 7)
    for step in steps:
        pieces = [piece for line in recording.source_at(step=step).lines for piece in line.pieces]
        values = {code: value for code, value in pieces if value and code in diary[0]}
        for code, value in values.items():
            expected = diary[step - 1][code]
            assert float(value.split()[0]) == pytest.approx(expected, rel=1e-3, abs=1e-4)
        shown += values.keys() >= diary[0].keys() - {"alpha"}
    assert shown > 0.9 * len(steps)


def test_the_output_follows_the_timeline():
    recording, diary = recorded(200, 0.5)
    assert recording.output == [""]
    for step in 1, 2, 50, len(diary) - 100, len(diary):
        recording.seek(step)
        assert recording.output[-1] == str(step)
