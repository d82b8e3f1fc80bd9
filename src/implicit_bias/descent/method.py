"""A descent's optimizer, step size and schedule, with the defaults filled in."""

from functools import partial
from typing import Any

import numpy as np

from implicit_bias.descent.import_path import name_of
from implicit_bias.descent.optimizers import Optimizer, optimizer_named
from implicit_bias.problem.objective import Objective
from implicit_bias.spec.descent import Descent


def is_built_in(descent: Descent) -> bool:
    return isinstance(descent.optimizer, str) and ":" not in descent.optimizer


def optimizer_of(descent: Descent) -> Optimizer:
    if not is_built_in(descent):
        from implicit_bias.descent.own import own_optimizer  # It imports JAX.

        return own_optimizer(descent.optimizer, descent.options or {})
    options: dict[str, Any] = {"momentum": descent.gamma} if descent.traits.momentum else {}
    options.update(descent.options or {})
    return optimizer_named(descent.optimizer, **options)


def step_size_of(objective: Objective, descent: Descent) -> float | None:
    """As given, or the default. None where the optimizer has its own."""
    if (rule := optimizer_of(descent).default_step) is None:
        if descent.step_size is not None:
            raise ValueError(
                "an optax transformation has its own step size; leave step_size out, "
                "or pass the function that makes it, such as optax.adam"
            )
        return None
    if descent.step_size:
        return descent.step_size

    def default(objective: Objective, w0: np.ndarray) -> float:
        epoch = max(objective.total_weight / (descent.batch_size or np.inf), 1)
        return rule(objective, objective.loss, w0) * epoch ** optimizer_of(descent).epoch_exponent

    if descent.model is None:
        return objective.safe_step(objective.start(descent.w0), default)
    from implicit_bias.descent.models.start import default_step, with_model  # It imports JAX.

    objective, descent = with_model(objective, descent)
    return objective.safe_step(objective.start(descent.w0), partial(default_step, rule=default))


def schedule_of(descent: Descent) -> Any:
    return optimizer_of(descent).default_schedule if descent.schedule is None else descent.schedule


def settings_of(descent: Descent, w0: np.ndarray) -> dict[str, Any]:
    """As a run records them."""
    settings = descent.settings() | {
        "optimizer": name_of(descent.optimizer, "optax transformation"),
        "momentum": descent.gamma,
        "options": dict(descent.options or {}),
        "schedule": "function" if callable(descent.schedule) else schedule_of(descent),
        "w0": w0.tolist() if w0.any() else None,
    }
    left_out = ("model", "exact", "log10_t")
    return {name: value for name, value in settings.items() if name not in left_out}
