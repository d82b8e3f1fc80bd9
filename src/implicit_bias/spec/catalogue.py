"""The losses, optimizers and schedules by name. A loss or an optimizer is a module of that name."""

import re
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator

from implicit_bias.spec.types import one_of

PACKAGE = Path(__file__).parents[1]
# The workflow and the published data: inside the package in a wheel, above src/ in a checkout.
ROOT = PACKAGE / "pipeline" if (PACKAGE / "pipeline").is_dir() else PACKAGE.parents[1]
LOSSES = "implicit_bias.problem.losses"
OPTIMIZERS = "implicit_bias.descent.optimizers"


class Traits(NamedTuple):
    """What must be known of an optimizer before its module, which may need JAX, is imported."""

    options: tuple[str, ...] | None = None  # If not listed, they are checked when the run starts.
    covered: bool = False  # At a constant step, it heads for ŵ log t + w̃.
    far: bool = False  # It has an equation for the log-time engine.
    adaptive: bool = False  # Each weight has a step of its own.
    momentum: bool = False  # It takes the setting `momentum`.


TRAITS = {
    "gd": Traits((), covered=True, far=True),
    "momentum": Traits((), covered=True, far=True, momentum=True),
    "nesterov": Traits((), covered=True, far=True, momentum=True),
    "flow": Traits((), covered=True, far=True),
    "adam": Traits(("b1", "b2", "eps"), covered=True, far=True, adaptive=True),
    "adagrad": Traits(("initial_accumulator_value", "eps"), far=True, adaptive=True),
    "normalized": Traits(()),
    "sign": Traits(()),
    "coordinate": Traits(()),
    "spectral": Traits(()),
}
ADAM_EPS = 1e-8
SCHEDULES = {"constant": (), "power": ("exponent", "delay")}  # With the names of their arguments.


@cache
def names_in(package: str) -> list[str]:
    folder = PACKAGE.joinpath(*package.split(".")[1:])
    return sorted(path.stem for path in folder.glob("[!_]*.py"))


def loss_named(name: str) -> Any:
    """The module, a `problem.losses.Loss`. The built-in ones import no NumPy."""
    return import_module(f"{LOSSES}.{_loss(name)}")


def users_file(import_path: str) -> Path | None:
    """The file behind "package.module:name", in the working folder or installed."""
    if not re.fullmatch(r"\w+(\.\w+)*:[\w.]+", import_path):
        return None
    top, *rest = import_path.partition(":")[0].split(".")
    spec = None if top == "__main__" else find_spec(top)
    installed = Path(spec.origin) if spec and spec.origin else Path(top)
    installed = installed.parent if installed.stem == "__init__" else installed.with_suffix("")
    return module_file(installed.joinpath(*rest)) or module_file(Path(top, *rest))


def module_file(path: Path) -> Path | None:
    return next(filter(Path.is_file, [path / "__init__.py", path.with_suffix(".py")]), None)


def _loss(name: str) -> str:
    one_of(name, [*names_in(LOSSES), "softmax"])
    return "logistic" if name == "softmax" else name


def _optimizer(name: str) -> str:
    if ":" not in name and name not in names_in(OPTIMIZERS):
        raise ValueError(
            f"unknown name {name!r}; choose from {', '.join(names_in(OPTIMIZERS))}, or give your "
            'own as "package.module:name". SGD is "gd" with a batch size'
        )
    return name


LossName = Annotated[str, AfterValidator(_loss)]
OptimizerName = Annotated[str, AfterValidator(_optimizer)]
