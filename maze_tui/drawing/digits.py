"""Numbers three lines tall, which can be read from the back of a hall."""

_LETTERS = "0123456789-+."
_LINES = (
    "█▀█|▄█ |▀▀█|▀▀█|█ █|█▀▀|█▀▀|▀▀█|█▀█|█▀█|  | ▄ | ",
    "█ █| █ |█▀▀| ▀█|▀▀█|▀▀█|█▀█|  █|█▀█|▀▀█|▀▀|▀█▀| ",
    "▀▀▀|▀▀▀|▀▀▀|▀▀▀|  ▀|▀▀▀|▀▀▀|  ▀|▀▀▀|▀▀▀|  |   |▀",
)


def enlarged(number: str) -> list[str]:
    """No lines, if it has a letter that cannot be drawn."""
    if not number or not set(number) <= set(_LETTERS):
        return []
    places = [_LETTERS.index(letter) for letter in number]
    return [" ".join(line.split("|")[place] for place in places) for line in _LINES]
