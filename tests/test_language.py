"""The product in Japanese: how it is chosen, what it shows, and what stays English."""

import io
import re
from contextlib import redirect_stdout
from pathlib import Path

import pytest
from rich.cells import cell_len

from maze_tui import Run
from maze_tui.cli.main import main
from maze_tui.cli.parser import COMMANDS
from maze_tui.language import chosen, set_language
from maze_tui.learners import LEARNERS
from maze_tui.text import wrapped
from maze_tui.world.catalog import BUILT_IN
from tests.helpers import buggy_script, cli, needs, playing, refusal
from tests.terminal import Terminal

TRAIN = "train --seed 7 --episodes 1"
OPTIONS = {option.name for name in LEARNERS for option in Run(learner=name).spec.options}
# What is typed, and the English that the book's own Japanese keeps.
KEPT = """space enter esc ctrl shift hjkl start goal add subtract unweighted baseline yes random
    greedy softmax critic actor double expected dyna sutton barto russell norvig gymnasium
    maze-tui resume png svg pdf down changes state and action reward"""
ALLOWED = {*KEPT.split(), *LEARNERS, *BUILT_IN, *OPTIONS}


def english_in(text):
    prose = re.sub(r"\S+\.mazerun", "", text.lower())
    return set(re.findall(r"[a-z][a-z-]+[a-z](?:-8x8)?", prose)) - ALLOWED


@pytest.mark.parametrize(
    "variables, options, language",
    [
        ("", "", "en"),
        ("LANG=ja_JP.UTF-8", "", "ja"),
        ("LANG=fr_FR.UTF-8", "", "en"),
        ("LANG=ja_JP.UTF-8 LC_MESSAGES=C", "", "en"),
        ("LC_MESSAGES=en_US.UTF-8 LC_ALL=ja_JP.UTF-8", "", "ja"),
        ("LC_ALL=en_US.UTF-8 LANGUAGE=fr:ja", "", "ja"),
        ("LANG=ja_JP.UTF-8 LANGUAGE=en_GB:ja", "", "en"),
        ("LANG=ja_JP.UTF-8 LANGUAGE=", "", "ja"),
        ("LANG=ja_JP.UTF-8", "--lang en", "en"),
        ("LANGUAGE=en", "--lang=ja", "ja"),
        ("LANG=ja_JP.UTF-8", "--ascii", "en"),
        ("LANGUAGE=ja LC_ALL=C", "", "en"),
    ],
)
def test_the_locale_chooses_unless_an_option_does(variables, options, language, monkeypatch):
    for variable in variables.split():
        monkeypatch.setenv(*variable.split("="))
    ran = cli(f"{TRAIN} {options}")
    assert {"ja": "1 エピソードで終了", "en": "Stopped after 1 episode"}[language] in ran.out
    assert ran.err == ""


@pytest.mark.parametrize("turn", range(2))
def test_each_test_starts_in_english(turn):
    assert chosen() == "en"
    cli("maze --lang ja")
    assert chosen() == "ja"


def test_an_output_that_cannot_show_japanese_gets_english_and_the_reason(capsys):
    with redirect_stdout(output := io.TextIOWrapper(io.BytesIO(), "ascii")):
        assert main([*TRAIN.split(), "--lang", "ja"]) == 0
    text = output.buffer.getvalue().decode()
    assert "Stopped after 1 episode" in text and "?" not in text
    assert "Japanese needs UTF-8" in capsys.readouterr().err


@pytest.mark.parametrize(
    "command",
    [
        f"{TRAIN} --json --explain --csv out.csv",
        "train --seed 3 --eta 50 --episodes 20 --json --explain",
        "train --maze cliff --learner sarsa --seed 1 --episodes 3 --json --explain",
        "train --learner policy-iteration --seed 1 --json --explain",
        "compare sarsa random-walk --seeds 2 --episodes 3 --json --csv out.csv",
        "maze cliff --json",
        "maze --json",
        "debug agent.py --json",
    ],
)
def test_json_and_csv_do_not_change_with_the_language(command):
    def written(language):
        (csv := Path("out.csv")).write_text("")
        out = cli(f"{command} --lang {language}").out
        return re.sub(r'"\w*seconds": [\d.e-]+', "", out), csv.read_text()

    buggy_script()
    out, csv = written("en")
    assert out.startswith("{") and bool(csv) == ("--csv" in command)
    assert written("ja") == (out, csv)


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_fits_one_screen(command, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    lines = cli(f"{command} --help --lang ja").out.splitlines()
    assert lines[0].startswith("使い方") and len(lines) < 24
    assert max(map(cell_len, lines)) <= 80


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_learners_result_and_why_have_no_english(learner):
    ran = cli(f"train --maze cliff --learner {learner} --seed 1 --episodes 2 --explain --lang ja")
    assert "なぜ？" in ran.out and english_in(ran.out) == set()


def test_errors_are_japanese_with_the_systems_reason_too():
    assert "という引数はありません" in refusal("train --nothing --lang ja")
    assert "値が 1 つ必要です" in refusal("train --lang ja --seed")
    assert "ファイルやフォルダがありません" in refusal("train --resume gone.mazerun --lang ja")


@needs("gymnasium")
def test_a_finding_is_japanese_and_names_its_line():
    ran = cli(f"debug {buggy_script()} --report --lang ja")
    assert ran.status == 1 and "agent.py:12: 更新量で Q[3,0] を" in ran.out
    assert "`+=` のつもり" in ran.out


def test_no_space_follows_a_japanese_full_stop():
    assert wrapped("解けました。 平均は 4 です。 It is. So", 80) == (
        "解けました。平均は 4 です。It is. So",
    )


WALK = [
    ("", "e エピソード"),
    ("e w", "T で割ると"),
    ("i", "方策勾配定理"),
    ("escape escape question_mark", "基本のキー"),
    ("escape o", "方策勾配法（本書 2.3 節"),
    ("down", "学習率 η"),
    ("escape g", "その終わりへ移動します"),
    ("escape u", "条件が成り立つまで実行"),
    ("escape ctrl+p", "入力して検索"),
    ("escape ctrl+s", "実行を保存"),
    ("escape H", "の履歴"),
    ("escape v", "ゴールまでの期待ステップ数"),
    ("v", "方策のパラメータ"),
    ("v", "訪問回数"),
    ("v", "最適な状態価値"),
    ("m", "2.3 方策勾配法"),
    ("up up enter", "エディタ"),
    ("question_mark", "下書きを残して戻る"),
]


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
async def test_the_main_screens_have_no_english(size):
    set_language("ja")
    async with playing(size=size) as player:
        for keys, wanted in WALK:
            await player.press(*keys.split())
            await player.until(wanted)
            assert english_in(player.text) == set(), player.text
            assert max(map(cell_len, player.lines)) <= size[0]
            assert not re.search("。 [^ │]", player.text)


async def test_a_small_maps_legend_names_a_hole_as_the_map_does():
    set_language("ja")
    async with playing(Run("frozen-lake", "q-learning", seed=1), size=(70, 14)) as player:
        await player.press("e")
        await player.until("穴 0")


def test_a_reader_reaches_the_race_on_a_real_terminal():
    with Terminal("--seed", 7, "--paused", env={"LANG": "ja_JP.UTF-8"}) as terminal:
        terminal.wait_for("q 終了")
        terminal.press("ｅｗ", "期待回数")
        terminal.press("c", "rule=subtract")
        terminal.press("\x1b", "なぜ Δθ")
        terminal.send("q")
        assert terminal.wait_for_exit() == 0
        assert "1 エピソード、通算 72 ステップで中断しました。" in terminal.text
