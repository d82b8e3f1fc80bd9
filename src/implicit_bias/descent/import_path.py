"""A user's own object, named in text as "package.module:name"."""

from pkgutil import resolve_name
from typing import Any


def imported(path: str) -> Any:
    try:
        return resolve_name(path)
    except (ImportError, AttributeError, ValueError) as error:
        raise ValueError(f"cannot import {path!r}: {error}") from error


def name_of(choice: Any, nameless: str) -> str:
    """As a run records it. An object's is never a built-in name, and holds no address."""
    if not hasattr(choice, "__name__"):
        return choice if isinstance(choice, str) else nameless
    return f"{str(getattr(choice, '__module__', '')).partition('.')[0]}:{choice.__name__}"
