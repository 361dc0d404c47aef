"""Numbers and other people's text, made fit to show."""

import math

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
        "Δ": "d",
        "Σ": "sum",
        "∇": "grad ",
        "·": "*",
        "∞": "inf",
        "…": "...",
    }
)
_ASCII_SHAPES = str.maketrans(
    {
        character: stand_in
        for stand_in, characters in {
            "-": "─━╴╶−–—▔▁",
            "|": "│┃╵╷▊▎▏▕▌▐",
            "+": "┌┐└┘├┤┬┴┼╭╮╰╯",
            "#": "█▓▀▄",
            ":": "░▒",
            "^": "↑▲",
            ">": "→▶›",
            "v": "↓▼",
            "<": "←‹",
            "@": "●",
            "*": "×•★",
            ".": "·┄",
            "'": "’′",
            '"': "“”",
        }.items()
        for character in characters
    }
)


def to_ascii(text: str) -> str:
    """Spell Greek letters out and swap each shape for its nearest ASCII character."""
    if text.isascii():
        return text
    text = text.replace(" · ", " | ").replace(" ← ", " <- ")
    return ascii_shapes(text.translate(_ASCII_WORDS))


def ascii_shapes(text: str) -> str:
    """One ASCII character for each character of `text`."""
    return text.translate(_ASCII_SHAPES).encode("ascii", "replace").decode()


def printable(text: str) -> str:
    """`text` on one line, with anything that a terminal would obey written as an escape."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def spelled(text: str, ascii: bool) -> str:
    return to_ascii(printable(text)) if ascii else printable(text)


def spreadsheet_text(text: str) -> str:
    """`text` as a CSV cell that no spreadsheet will run as a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def brief(number: float) -> str:
    """About three significant digits, with no exponent for everyday sizes."""
    if math.isinf(number):
        return "∞" if number > 0 else "-∞"
    return f"{number:,.0f}" if 100 <= abs(number) < 1e7 else f"{number + 0.0:.3g}"


def fitted(number: float, width: int, decimals: int = 3) -> str:
    """`number` in at most `width` characters, with as many of `decimals` as fit."""
    for places in range(decimals, -1, -1):
        text = f"{number:.{places}f}"
        if len(text) <= width:
            return text
    return f"{number:.0e}".replace("e+0", "e").replace("e+", "e")


def compact(number: float) -> str:
    """Five characters or so: 4, 0.52, -100, 4250, 20k, 1.1M."""
    if 1e4 <= abs(number) < 1e9:
        scaled, suffix = (number / 1e3, "k") if abs(number) < 999_500 else (number / 1e6, "M")
        return compact(scaled) + suffix
    return fitted(number, 5, 0) if abs(number) >= 10 else f"{number + 0.0:.2g}"
