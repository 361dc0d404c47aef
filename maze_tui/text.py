"""Numbers and other people's text, made fit to show."""

import math
import re
import unicodedata
from functools import lru_cache

from rich.cells import cell_len, chop_cells, set_cell_size

BRAILLE_DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))  # by row, then column
_ASCII_WORDS = str.maketrans(
    {
        "π": "pi",
        "θ": "theta",
        "η": "eta",
        "β": "beta",
        "γ": "gamma",
        "ε": "epsilon",
        "λ": "lambda",
        "δ": "delta",
        "α": "alpha",
        "κ": "kappa",
        "τ": "tau",
        "Δ": "d",
        "Σ": "sum",
        "∇": "grad ",
        "·": "*",
        "∞": "inf",
        "…": "...",
        "ᵗ": "^t",
        "ⁿ": "^n",
        "≥": ">=",
        "≤": "<=",
        "≈": "~",
        "√": "sqrt",
    }
)
_ASCII_SHAPES = str.maketrans(
    {
        character: stand_in
        for stand_in, characters in {
            "-": "─╴╶−–—▔↔",
            "=": "━",
            "~": "┄",
            "|": "│┃╵╷╹╻▊▎▏▕▌▐↕",
            "/": "÷",
            "+": "┌┐└┘├┤┬┴┼╭╮╰╯┏┓┗┛┣┫┳┻╋╸╺",
            "#": "█▀▄▅▆▇",
            "_": "▁▂▃",
            "%": "▓",
            ":": "▒",
            "^": "↑▲▴⇑",
            ">": "→▶▸›",
            "v": "↓▼▾",
            "<": "←◀◂‹",
            "@": "●",
            "*": "×•★",
            ".": "·░",
            "8": "∞",
            "'": "’′",
            '"': "“”",
        }.items()
        for character in characters
    }
)
_KANA = str.maketrans("。、ー−・「」あいうえお", ".,--/[]aiueo")  # what such a method makes of keys
_WIDE = "\u2e80-\ua4cf\uf900-\ufaff\uff00-\uff60"
_NEVER_FIRST = "。、，．・：；！？）」』】ーぁぃぅぇぉっゃゅょァィゥェォッャュョ々,.:;!?)"
_NEVER_LAST = "（「『【("
# What a line cannot be broken inside: a word, or one Japanese character, with its punctuation.
_UNBROKEN = f"[{_NEVER_LAST}]*(?:[{_WIDE}]|[^ {_WIDE}]+)[{_NEVER_FIRST}]*| +"
_UNSPACED = "[^ ]+| +"  # the same for other text, and far quicker to compile
_SPACE_AFTER_STOP = re.compile("(?<=[。！？]) ")  # sentences are joined with one, as in English


def half_width(text: str) -> str:
    """`text` as it would have been typed with a Japanese input method off."""
    return unicodedata.normalize("NFKC", text).translate(_KANA)


def narrowed(text: str) -> str:
    """Spell Greek letters out and swap each shape for its nearest ASCII character."""
    text = text.replace(" · ", " | ").replace(" ← ", " <- ").replace(" → ", " -> ")
    return narrow_shapes(text.translate(_ASCII_WORDS))


def by_cell(text: str) -> list[str]:
    """What each cell of the terminal holds. The second half of a wide letter is empty."""
    if len(text) == cells_in(text):
        return list(text)
    return [part for letter in text for part in [letter, ""][: cells_in(letter)]]


def narrow_shapes(text: str) -> str:
    return text.translate(_ASCII_SHAPES)


def to_ascii(text: str) -> str:
    return text if text.isascii() else ascii_shapes(narrowed(text))


def ascii_shapes(text: str) -> str:
    """One ASCII character for each character of `text`."""
    return narrow_shapes(text).encode("ascii", "replace").decode()


def printable(text: str) -> str:
    """`text` on one line, with anything that a terminal would obey written as an escape."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\u3000" else ascii(c)[1:-1] for c in text)


def _composed(text: str) -> str:
    """Drop combining marks but for those on narrow letters: terminals differ on their width."""
    kept, room = [], 0
    for letter in unicodedata.normalize("NFC", text):
        if unicodedata.category(letter)[0] != "M":
            kept.append(letter)
            room = 2 if letter.isalpha() and cell_len(letter) == 1 else 0
        elif room and "VARIATION" not in unicodedata.name(letter, ""):
            kept.append(letter)
            room -= 1
    return "".join(kept)


@lru_cache(maxsize=2048)
def spelled(text: str, ascii: bool, wide_shapes: bool = False) -> str:
    """Return `text` as the terminal can show it. With `wide_shapes`, shapes take two cells."""
    text = _composed(printable(text))
    return to_ascii(text) if ascii else narrowed(text) if wide_shapes else text


def cells_in(text: str) -> int:
    return len(text) if text.isascii() else cell_len(text)


def padded(text: str, width: int, align: str = "<") -> str:
    """Pad `text` as `format` does with <, ^ and >, but count cells."""
    spare = max(0, width - cells_in(text))
    before = {"<": 0, "^": spare // 2, ">": spare}[align]
    return " " * before + text + " " * (spare - before)


def shortened(text: str, width: int, ending: str = "…") -> str:
    if cells_in(text) <= width:
        return text
    return set_cell_size(text, max(0, width - len(ending))).rstrip() + ending[: max(0, width)]


@lru_cache(maxsize=128)
def wrapped(text: str, width: int) -> tuple[str, ...]:
    """Lines of at most `width` cells. Japanese has no spaces, and may break almost anywhere."""
    lines, room = [""], width
    pattern = _UNBROKEN if cells_in(text) > len(text) else _UNSPACED
    for word in re.findall(pattern, _SPACE_AFTER_STOP.sub("", text)):
        for piece in chop_cells(word, width) if cells_in(word) > width else [word]:
            size = cells_in(piece)
            if size > room:
                lines.append("")
                room = width
            if lines[-1] or len(lines) == 1 or not piece.isspace():
                lines[-1] += piece
                room -= size
    return tuple(line.rstrip() for line in lines if line.strip())


def joined(lines: str) -> str:
    """A paragraph on one line. A break between two Japanese characters leaves no space."""
    return " ".join(re.sub(f"(?<=[{_WIDE}]) *\n *(?=[{_WIDE}])", "", lines).split())


def spreadsheet_text(text: str) -> str:
    """`text` as a CSV cell that no spreadsheet will run as a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def brief(number: float) -> str:
    """Format with about three significant digits, and no exponent for everyday sizes."""
    if math.isinf(number):
        return "∞" if number > 0 else "-∞"
    return f"{number:,.0f}" if 99.95 <= abs(number) < 1e7 else significant(number, 3)


def significant(number: float, digits: int) -> str:
    """Format as 0.000052 and not 5.2e-05, as far as the zeros can be counted at a glance."""
    text = f"{number + 0.0:.{digits}g}"
    if "e" in text and 1e-7 <= abs(number) < 1e7:
        return f"{float(text):.{digits + 7}f}".rstrip("0").rstrip(".")
    return _short_exponent(text)


def _short_exponent(text: str) -> str:
    return re.sub(r"e\+?(-?)0*", r"e\1", text)


def fitted(number: float, width: int, decimals: int = 3) -> str:
    """`number` in at most `width` characters, with as many of `decimals` as fit."""
    for places in range(decimals, -1, -1):
        text = f"{number:.{places}f}"
        if text[0] == "-" and not text.strip("-0."):
            text = text[1:]
        if len(text) <= width:
            return text
    for size, suffix in (1e3, "k"), (1e6, "M"):
        if abs(number) >= size and len(text := f"{number / size:.0f}{suffix}") <= width:
            return text
    return _short_exponent(f"{number:.0e}")


def compact(number: float) -> str:
    """Format in five characters or so: 4, 0.52, -100, 4250, 20k, 1.1M."""
    if 1e4 <= abs(number) < 1e9:
        scaled, suffix = (number / 1e3, "k") if abs(number) < 999_500 else (number / 1e6, "M")
        return compact(scaled) + suffix
    return fitted(number, 5, 0) if abs(number) >= 10 else significant(number, 2)


@lru_cache(maxsize=8192)
def short_number(value: float, room: int, is_fine: bool = False) -> str:
    """Format with two or three digits. More would change at every move, and tell nothing."""
    if not math.isfinite(value):
        return "" if math.isnan(value) else "-∞" if value < 0 else "∞"
    if value == int(value) or abs(value) >= (99.95 if is_fine else 9.95):
        return fitted(value, room, 0) if abs(value) < 1e4 else compact(value)
    if abs(value) >= 0.995:
        return fitted(value, room, 1)
    text = fitted(value, 5, 2)
    return text if len(text) <= room else fitted(value, room + 1, 2).replace("0.", ".")
