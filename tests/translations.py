"""`python -m tests.translations` brings the Japanese catalogue up to date, and compiles it.

Run it after changing any text. Translate what it lists in messages.po, and run it again.
"""

import ast
import io
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from string import Formatter

from babel.messages import Catalog, Message
from babel.messages.extract import extract
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

import maze_tui

PACKAGE = Path(maze_tui.__file__).parent
PO = PACKAGE / "locale/ja/LC_MESSAGES/messages.po"
MO = PO.with_suffix(".mo")
MARKERS = {"_": (1,), "N_": (1,), "ngettext": (1, 2)}  # which arguments are messages


class Japanese(Catalog):
    """Babel's own header has dates and an author, which would change or be made up."""

    mime_headers = (
        ("Language", "ja"),
        ("Plural-Forms", "nplurals=1; plural=0;"),
        ("Content-Type", "text/plain; charset=utf-8"),
    )

    def __init__(self) -> None:
        super().__init__("ja", header_comment="# The translation is model-written.", fuzzy=False)


def marked_calls(source: str | bytes) -> Iterator[tuple[int, str, list[ast.expr]]]:
    """The line, the marker and the message arguments of each call."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Call) and (name := getattr(node.func, "id", "")) in MARKERS:
            yield node.lineno, name, node.args[: len(MARKERS[name])]


def _literals(file, keywords, comment_tags, options):
    """Babel's reader of Python misses some calls that are nested in another."""
    for line, name, texts in sorted(marked_calls(file.read()), key=lambda call: call[0]):
        if all(isinstance(text, ast.Constant) for text in texts):
            yield line, name, tuple(text.value for text in texts), []


def sources() -> list[Path]:
    return sorted(PACKAGE.rglob("*.py"))


def english_messages() -> Iterator[str | tuple[str, str]]:
    for path in sources():
        yield from (
            found[1] for found in extract(_literals, io.BytesIO(path.read_bytes()), MARKERS)
        )


def stored() -> Catalog:
    return read_po(io.BytesIO(PO.read_bytes()))


def merged(old: Catalog) -> Catalog:
    """The code's messages, in the code's order, with the translations that `old` has."""
    new = Japanese()
    for english in english_messages():
        known = old.get(english) or Message(english)
        message = new.add(english, (japanese_of(known),) if isinstance(english, tuple) else None)
        if not message.pluralizable:
            message.string = japanese_of(known)
        message.flags = known.flags & {"fuzzy"}
    return new


def japanese_of(message: Message) -> str:
    return (message.string if isinstance(message.string, str) else message.string[0]) or ""


def fields_of(text: str) -> set[object]:
    """Each field with its format. argparse's messages have theirs in the % style."""
    fields = {field[1:] for field in Formatter().parse(text) if field[1] is not None}
    return fields | set(re.findall(r"%(?:\(\w+\))?[rs]", text))


def faults(catalog: Catalog) -> Iterator[str]:
    for message in filter(lambda message: message.id, catalog):
        english = message.id[1] if message.pluralizable else message.id
        if not japanese_of(message):
            yield f"no translation: {english!r}"
        elif message.fuzzy:
            yield f"fuzzy: {english!r}"
        elif fields_of(japanese_of(message)) != fields_of(english):
            yield f"other fields: {english!r}"


def po_of(catalog: Catalog) -> bytes:
    write_po(file := io.BytesIO(), catalog, width=0, no_location=True)
    return file.getvalue().rstrip() + b"\n"


def mo_of(catalog: Catalog) -> bytes:
    write_mo(file := io.BytesIO(), catalog)
    return file.getvalue()


def main() -> int:
    old = stored()
    catalog = merged(old)
    for message in old:
        if message.id and message.id not in catalog:
            print(f"removed: {message.id!r}\n   it was: {japanese_of(message)!r}")
    PO.write_bytes(po_of(catalog))
    MO.write_bytes(mo_of(catalog))
    found = list(faults(catalog))
    print(*found, f"{len(catalog)} messages, {len(found)} to fix in {PO}", sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
