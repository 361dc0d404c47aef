"""The language of everything that people read. JSON and CSV stay in English."""

import gettext
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

LANGUAGES = ("ja", "en")
LOCALE_VARIABLES = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")  # the first that is set counts

_ENGLISH = _catalog = gettext.NullTranslations()
_is_english = ContextVar("is_english", default=False)  # for now, in this thread


def locale_language() -> str:
    """Return the locale's language. gettext would pass over the "en" of "en:ja"."""
    wishes = next(filter(None, map(os.environ.get, LOCALE_VARIABLES)), "").split(":")
    codes = (wish.split(".")[0].split("_")[0] for wish in wishes)
    return next((code for code in codes if code in LANGUAGES), "en")


def set_language(language: str) -> None:
    global _catalog
    folder = Path(__file__).with_name("locale")
    _catalog = gettext.translation("messages", folder, [language], fallback=True)


def _in_force() -> gettext.NullTranslations:
    return _ENGLISH if _is_english.get() else _catalog


def chosen() -> str:
    """Return the language in force."""
    return _in_force().info().get("language", "en")


@contextmanager
def english() -> Iterator[None]:
    token = _is_english.set(True)
    try:
        yield
    finally:
        _is_english.reset(token)


def _(message: str, /, **fields: object) -> str:
    """Return a whole sentence, translated, with its named `fields` filled in."""
    text = _in_force().gettext(message) if message else ""
    return text.format(**fields) if fields else text


def ngettext(one: str, many: str, count: int, /, **fields: object) -> str:
    """Like `_`, in the form that suits `count`, which is a field too."""
    return _in_force().ngettext(one, many, count).format(count=count, **fields)


def N_(message: str) -> str:
    """Marks a constant for translation. Pass it through `_` where it is shown."""
    return message
