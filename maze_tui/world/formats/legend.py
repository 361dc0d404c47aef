"""What the characters of a maze file mean."""

import re
import unicodedata
from collections.abc import Mapping
from difflib import get_close_matches
from typing import NamedTuple

from maze_tui.errors import InputError
from maze_tui.language import N_, _, ngettext
from maze_tui.world.maze import BLOCK, CLIFF, EXIT, FLOOR, GOAL, HOLE, JUMP, REWARD, Position
from maze_tui.world.rules import check_reward

START = "S"
MOST_NAMED = 40  # unknown characters in one error
_TILES = {
    "wall": BLOCK,
    "floor": FLOOR,
    "start": START,
    "goal": GOAL,
    "hole": HOLE,
    "cliff": CLIFF,
    "exit": EXIT,
    "reward": REWARD,
    "jump": JUMP,
}


class Meaning(NamedTuple):
    """What a token stands for: a tile, perhaps with an amount and a jump's target."""

    tile: str
    amount: float | None = None
    target: Position | None = None

    def __str__(self) -> str:
        word = next(word for word, tile in _TILES.items() if tile == self.tile)
        numbers = [*(self.target or ()), *([] if self.amount is None else [self.amount])]
        return " ".join([word, *map(number_text, numbers)])


Legend = dict[str, Meaning]


def meaning_all(tokens: str, tile: str) -> Legend:
    return dict.fromkeys(tokens, Meaning(tile))


ENDS = meaning_all("SsAa^", START) | meaning_all("GgEeBb", GOAL)
DRAWN = (
    ENDS
    | meaning_all(" .", FLOOR)
    | meaning_all("#█", BLOCK)
    | meaning_all("Hh", HOLE)
    | meaning_all("Cc", CLIFF)
)
NUMBERS = {str(number): DRAWN[mark] for number, mark in enumerate(".#SG")}
OTHER_WALLS = "%X@"
IN_ANY_FORMAT = meaning_all("#█" + OTHER_WALLS, BLOCK) | meaning_all("P", START)
IN_PICTURES = DRAWN | IN_ANY_FORMAT


def number_text(number: float) -> str:
    """Format a number as briefly as still reads back the same."""
    return repr(number + 0).removesuffix(".0")


def parse_meaning(text: str) -> Meaning:
    word, *numbers = text.lower().replace(",", " ").replace("−", "-").split() or [""]
    try:
        match _TILES.get(word), numbers:
            case tile, [] if tile in (BLOCK, FLOOR, START, GOAL, HOLE, CLIFF):
                return Meaning(tile)
            case tile, [amount] if tile in (EXIT, REWARD):
                meaning = Meaning(tile, float(amount))
            case tile, [row, col, amount] if tile == JUMP:
                meaning = Meaning(tile, float(amount), (int(row), int(col)))
            case _:
                raise ValueError
    except ValueError:
        problem = N_(
            "{text!r} is not a meaning. Write wall, floor, start, goal, hole, cliff, exit V, "
            "reward R or jump ROW COL R."
        )
        raise InputError(_(problem, text=text.strip()[:40])) from None
    check_reward(word, meaning.amount or 0)
    return meaning


def near_tile(word: str) -> str | None:
    """The tile that a word stands for, even if it is misspelt."""
    near = get_close_matches(word.lower(), _TILES, n=1, cutoff=0.74)
    return _TILES[near[0]] if near else None


def add_entry(legend: Legend, token: str, meaning: Meaning) -> str:
    """Returns the token as it is kept."""
    token = " " if token.strip() in ("", "space") else token.strip()
    if legend.setdefault(token, meaning) != meaning:
        raise InputError(_("the legend gives {token!r} two meanings. Keep one.", token=token))
    return token


def parse_legend(given: str | Mapping[str, str] | Mapping[float, str] | None) -> Legend:
    """Read text such as `X=wall,a=exit 1`, or a dict such as `{"a": "exit 1"}`."""
    if isinstance(given, str):
        parts = re.split(r",(?=\s*(?:[^,=]+|[,=])\s*=)", given.rstrip(", "))
        entries = [_entry(part) for part in parts if part]
    else:
        entries = [(str(token), meaning) for token, meaning in (given or {}).items()]
    legend: Legend = {}
    for token, meaning in entries:
        add_entry(legend, token, parse_meaning(meaning))
    return legend


def _entry(text: str) -> tuple[str, str]:
    token, _equals, meaning = text.rpartition("=")
    if not token:
        raise InputError(
            _("write a legend as in 'X=wall,a=exit 1', not {text!r}", text=text.strip()[:40])
        )
    return token, meaning


def legend_option(legend: Legend) -> str:
    """Return the --legend option, to paste into a shell."""
    text = ",".join(f"{token.strip() or 'space'}={meaning}" for token, meaning in legend.items())
    margin = " " if text.startswith("-") and " " not in text else ""  # or it passes for an option
    quoted = text.replace("'", "'\\''")
    return f"--legend '{margin}{quoted}'"


def unknown_problem(tokens: list[str], given: Legend, assumed: Legend) -> str:
    """Names all the unknown tokens, with a legend to start from.

    `assumed` has the other tokens whose meaning nobody has stated.
    """
    named = [token[:20] for token in tokens[:MOST_NAMED]]
    guesses = {token: _guess(token, named) for token in named if token.isprintable()}
    found = ", ".join(map(repr, named)) + (", ..." if len(tokens) > len(named) else "")
    if not guesses:
        return _("unknown character {found}. Remove it.", found=found)
    has_rewards = any(meaning.tile == EXIT for meaning in guesses.values())
    doubtful = _doubtful_numbers(assumed) if has_rewards else {}
    guesses |= {token: Meaning(EXIT, float(token)) for token in doubtful}
    sentences = [
        ngettext(
            "unknown character {found}.", "unknown characters {found}.", len(tokens), found=found
        )
    ]
    if usual := ", ".join(f"{token}={meaning}" for token, meaning in doubtful.items()):
        sentences.append(_("Beside other numbers, the usual {usual} may be wrong.", usual=usual))
    option = legend_option(given | guesses)
    return " ".join([*sentences, _("Give a legend, for example: {option}", option=option)])


def _doubtful_numbers(assumed: Legend) -> Legend:
    """Return the digits that may be rewards. A 2 that is the only start is not one."""
    starts = [token for token, meaning in assumed.items() if meaning.tile == START]
    return {n: assumed[n] for n in "123" if n in assumed and starts != [n]}


def _guess(token: str, others: list[str]) -> Meaning:
    if re.fullmatch(r"[-+]?\d{1,9}(\.\d+)?", token) and not (token in "01" and "0" in others):
        return Meaning(EXIT, float(token))
    narrow = unicodedata.normalize("NFKC", token)
    return DRAWN.get(narrow) or Meaning(FLOOR if narrow in "0_-·□○FfOo" else BLOCK)
