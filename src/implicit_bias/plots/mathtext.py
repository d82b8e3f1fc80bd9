"""A memory for typeset formulas, such as the ticks' powers of ten.

Matplotlib forgets them with each figure and each format, and parsing them again took a quarter of
the time of a panel.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from matplotlib.mathtext import MathTextParser

_parse = MathTextParser.parse
_parsers: dict[str, MathTextParser] = {}  # The first of each kind: for vectors, or for pixels.
_remembered = lru_cache(4096)(_parse)


@contextmanager
def remembered_formulas() -> Iterator[None]:
    """The settings that a formula depends on must be the same in every such block."""
    MathTextParser.parse = _parse_once  # type: ignore[method-assign, assignment]
    try:
        yield
    finally:
        MathTextParser.parse = _parse  # type: ignore[method-assign]


def _parse_once(
    parser: MathTextParser, s: str, dpi: float = 72, prop: Any = None, **more: Any
) -> Any:
    first = _parsers.setdefault(repr(vars(parser)), parser)
    return _remembered(first, s, dpi, prop and prop.copy(), **more)
