"""The Japanese catalogue matches the code. `python -m tests.translations` updates it."""

import ast

import pytest

from tests import translations
from tests.translations import Japanese, faults, marked_calls, merged, mo_of, po_of, stored


@pytest.fixture(scope="module")
def current():
    return merged(stored())


def test_every_message_has_a_translation_with_the_same_fields(current):
    assert len(current) > 500
    assert list(faults(current)) == []


def test_no_message_is_obsolete(current):
    catalog = stored()
    assert [each.id for each in catalog if each.id and each.id not in current] == []
    assert not catalog.obsolete


def test_the_compiled_catalogue_is_that_of_the_text():
    assert translations.MO.read_bytes() == mo_of(merged(stored())), "it is stale"


@pytest.mark.parametrize(
    "japanese, flags, fault",
    [
        ("", [], "no translation"),
        ("{count:,} 回", ["fuzzy"], "fuzzy"),
        ("{number:,} 回", [], "other fields"),
        ("{count} 回", [], "other fields"),
        ("回", [], "other fields"),
    ],
)
def test_a_faulty_translation_is_found(japanese, flags, fault):
    old = Japanese()
    old.add(("{count:,} move", "{count:,} moves"), (japanese,), flags=flags)
    assert list(faults(old)) == [f"{fault}: '{{count:,}} moves'"]


def test_the_text_names_no_place_date_or_person(current):
    header = po_of(current).decode().partition("\n\n")[0]
    assert "Language: ja" in header and "Date" not in header and "@" not in header
    assert b"\n#:" not in translations.PO.read_bytes()


def is_glued(text):
    """Made by an f-string, an operator or a method of str, rather than chosen whole."""
    if isinstance(text, ast.IfExp):
        return is_glued(text.body) or is_glued(text.orelse)
    if isinstance(text, ast.BoolOp):
        return any(map(is_glued, text.values))
    if isinstance(text, ast.Call):
        return hasattr(str, getattr(text.func, "attr", ""))
    return isinstance(text, ast.JoinedStr | ast.BinOp)


def unextractable(source):
    return [
        line
        for line, marker, texts in marked_calls(source)
        for text in texts
        if not isinstance(text, ast.Constant)
        and (marker != "_" or is_glued(text) or has_bare_choice(text))
    ]


def has_bare_choice(text):
    choices = (text.body, text.orelse) if isinstance(text, ast.IfExp) else ()
    return any(isinstance(each, ast.Constant) and each.value for each in choices)


def test_only_whole_messages_are_passed_for_translation():
    found = {str(path): unextractable(path.read_bytes()) for path in translations.sources()}
    assert {name: lines for name, lines in found.items() if lines} == {}


@pytest.mark.parametrize(
    "call",
    [
        '_(f"{n} moves")',
        '_("no " + noun)',
        '_("%d moves" % n)',
        '_("{} moves".format(n))',
        '_(" ".join(words))',
        '_("yes" if flag else "no")',
        "N_(text)",
        'ngettext("a move", f"{n} moves", n)',
    ],
)
def test_a_glued_message_is_found(call):
    assert unextractable(call) == [1]
