"""Where gradient descent heads on separable data, and when it gets there."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from implicit_bias.analysis.analyze import analyze
    from implicit_bias.analysis.result import Analysis
    from implicit_bias.descent.descend import descend
    from implicit_bias.descent.divergence import DivergedError, UnreachableError
    from implicit_bias.descent.run import Run
    from implicit_bias.measure.curves import curves
    from implicit_bias.plots.plot import plot
    from implicit_bias.plots.plot_boundary import plot_boundary
    from implicit_bias.theory.max_margin import MaxMargin, max_margin
    from implicit_bias.theory.predict import predict
    from implicit_bias.theory.prediction import Prediction
    from implicit_bias.theory.separability import IllConditionedError, NotSeparableError
    from implicit_bias.theory.separated import Separation
    from implicit_bias.theory.separation import separation

__all__ = [
    "Analysis",
    "DivergedError",
    "IllConditionedError",
    "MaxMargin",
    "NotSeparableError",
    "Prediction",
    "Run",
    "Separation",
    "UnreachableError",
    "analyze",
    "curves",
    "descend",
    "max_margin",
    "plot",
    "plot_boundary",
    "predict",
    "separation",
]

# Imported on first use, so that a caller pays for JAX or Matplotlib only when it needs them.
_MODULES = {
    "Analysis": "analysis.result",
    "DivergedError": "descent.divergence",
    "IllConditionedError": "theory.separability",
    "MaxMargin": "theory.max_margin",
    "NotSeparableError": "theory.separability",
    "Prediction": "theory.prediction",
    "Run": "descent.run",
    "Separation": "theory.separated",
    "UnreachableError": "descent.divergence",
    "analyze": "analysis.analyze",
    "curves": "measure.curves",
    "descend": "descent.descend",
    "max_margin": "theory.max_margin",
    "plot": "plots.plot",
    "plot_boundary": "plots.plot_boundary",
    "predict": "theory.predict",
    "separation": "theory.separation",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("implicit-bias")
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
