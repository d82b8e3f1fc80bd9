"""Progress on standard error: as it comes for a person, and a line a minute for a file."""

import sys
from typing import Any

from tqdm import tqdm

_QUIET_SECONDS = 3  # Work that is done sooner shows nothing.


def bar(**keywords: Any) -> tqdm:
    """A tqdm bar, which appears only once the work takes long."""
    if sys.stderr.isatty() or "ipykernel" in sys.modules:
        return tqdm(delay=_QUIET_SECONDS, mininterval=1, leave=False, **keywords)
    return tqdm(delay=60, mininterval=60, maxinterval=60, bar_format="{l_bar}{r_bar}\n", **keywords)
