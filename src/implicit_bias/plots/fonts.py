"""Fonts for text in any script."""

from collections.abc import Iterator
from contextlib import suppress

from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, findfont, findSystemFonts, fontManager, get_font
from matplotlib.font_manager import FontProperties as Font
from matplotlib.text import Text

from implicit_bias.spec.types import one_of

# Both come with Matplotlib. STIX looks like the Times of journals, and has their symbols.
FAMILIES = ["STIXGeneral", "DejaVu Sans"]


def families(first: str | None) -> list[str]:
    """The families to try for each character, with the user's choice first."""
    if first is None:
        return FAMILIES
    names = dict.fromkeys(sorted(font.name for font in _installed()))
    return [one_of(first, names, key="font"), *FAMILIES]


def add_missing_fonts(figure: Figure) -> None:
    """Give each text the installed families that its characters need."""
    for text in figure.findobj(Text):
        missing = {ord(each) for each in text.get_text() if not each.isascii()}
        for family, path in _candidates(text.get_fontfamily()) if missing else []:
            if (found := _among(missing, path)) and family not in text.get_fontfamily():
                text.set_fontfamily([*text.get_fontfamily(), family])
            if not (missing := missing - found):
                break


def _candidates(own: list[str]) -> Iterator[tuple[str, str]]:
    """Families with their files, the best first."""
    yield from ((family, findfont(Font(family=[family]))) for family in [*own, *FAMILIES])
    yield from ((font.name, font.fname) for font in _installed())


def _installed() -> list[FontEntry]:
    """The upright and regular ones first. Matplotlib's own list lacks any that are recent."""
    for path in set(findSystemFonts()) - {font.fname for font in fontManager.ttflist}:
        with suppress(OSError, RuntimeError):  # It cannot be read, or holds only bitmaps.
            fontManager.addfont(path)
    fonts = [font for font in fontManager.ttflist if not font.name.startswith("Last Resort")]
    return sorted(fonts, key=lambda font: (font.style != "normal", font.weight != 400, font.fname))


def _among(characters: set[int], path: str) -> set[int]:
    try:
        return set(filter(get_font(path).get_char_index, characters))
    except FileNotFoundError:  # It was removed after Matplotlib listed it.
        return set()
