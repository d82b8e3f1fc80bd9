"""`implicit-bias analyze`: read the file, call the library, and save the results."""

import logging
import sys
from pathlib import Path
from typing import Any

from implicit_bias.cli.options import option, options_of
from implicit_bias.ownership import Ledger, refuse
from implicit_bias.spec.datasets import File
from implicit_bias.spec.descent import Descent
from implicit_bias.spec.style import Style

_CURVES = ["norm", "direction", "margin", "loss"]
_RESULTS = ["summary.json", "claims.json", "prediction.npz", "separation.npz", "run.npz"]
_RESULTS += [f"{curve}.{suffix}" for curve in _CURVES for suffix in ("pdf", "png", "csv")]


def analyze(file: Path, out: Path, style: Any = None, **given: Any) -> None:
    if not file.is_file():
        raise ValueError(f"there is no file {file}")
    if out.exists() and not out.is_dir():
        raise ValueError(f"--out must be a folder, and {out} is a file")
    source = File.of(option, source="file", path=file, **options_of(File, given))
    descent = Descent.of(option, **options_of(Descent, given))
    if not isinstance(style, dict | None):
        raise ValueError(f"--style must be a mapping such as '{{width: 4}}', not {style!r}")
    look = Style.of(
        "--style {}".format, **{str(key): value for key, value in (style or {}).items()}
    )
    sys.path.append(str(Path.cwd()))  # The user's own optimizer or model may lie there.
    log = logging.getLogger("implicit_bias.analysis")
    if sys.stderr.isatty():
        logging.basicConfig(format="%(message)s ...")
        log.setLevel(logging.INFO)

    ledger = Ledger(out)
    inputs = {path.resolve() for _, path in source if isinstance(path, Path)}
    refuse([out / name for name in ledger.names() if (out / name).resolve() in inputs])
    ledger.check_room(_RESULTS)
    with ledger.locked():
        log.info("reading")
        # Imported only now, so that a mistake above is reported at once.
        from implicit_bias.analysis.analyze import analysis_of
        from implicit_bias.analysis.result import clear
        from implicit_bias.datasets.prepare import make_dataset

        clear(ledger)  # Whatever happens next, no earlier result passes for this run's.
        analysis = analysis_of(make_dataset(**source.settings()), descent, which=look.panels)
        log.info("drawing")
        analysis.write(ledger, dict(look, panels=None))  # The table holds just those.
    print(analysis)
    print(f"The {'curves and summary.json' if analysis.run else 'results'} are in {out}")
    if analysis.run is None:
        raise ValueError(analysis.missing["run"])
