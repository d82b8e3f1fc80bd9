"""A model in log time: which ones the engine can follow, and the call that does so."""

from copy import copy

import numpy as np

from implicit_bias.descent.cost import seconds_per_step
from implicit_bias.descent.divergence import UnreachableError
from implicit_bias.descent.jax_settings import jax_settings
from implicit_bias.descent.log_time.equation import Equation
from implicit_bias.descent.log_time.follow import Followed, follow
from implicit_bias.descent.log_time.record import Stepper
from implicit_bias.descent.models.field import ModelField
from implicit_bias.descent.models.rows import rows_of
from implicit_bias.descent.models.start import largest_gain
from implicit_bias.problem.objective import Objective
from implicit_bias.spec.descent import Descent

MOST_PARAMETERS = 10_000
# Margins × parameters. Newton's method holds a few copies of these gradients at each of 9 nodes.
MOST_GRADIENTS = 5_000_000
_FEASIBLE_SECONDS = 600
# Between the curve and the exact steps. A squared ReLU needs many intervals, whose errors add up.
_AGREEMENT = 1e-9
# Where a second derivative jumps, the last coefficient understates an interval's error. With the
# squared ReLU, the true error was up to 8 times the engine's estimate.
_ROUGHNESS = 20


def within_limits(objective: Objective, descent: Descent, horizon: float) -> Descent:
    """The descent, made to take every step if log time cannot follow it but steps can."""
    model, margins = rows_of(objective).model, len(objective.X) * objective.rivals
    if not model.doubles:
        cause = "the model's scores must keep the float64 of θ and X: leave its dtype unset"
    elif model.size > MOST_PARAMETERS or margins * model.size > MOST_GRADIENTS:
        cause = (
            f"a model may have at most {MOST_PARAMETERS:,} parameters, and {MOST_GRADIENTS:,} for "
            f"parameters × samples × (classes − 1); this one has {model.size:,} and "
            f"{margins * model.size:,}"
        )
    else:
        return descent
    reach = np.log10(_FEASIBLE_SECONDS / seconds_per_step(objective, None))
    if descent.skips_steps and (descent.optimizer == "flow" or horizon > reach):
        raise UnreachableError(
            f"for log time, {cause}. Exact steps can reach log10_t = {reach - 0.05:.1f}"
        )
    return descent.but(exact=True)


@jax_settings()
def follow_model(
    objective: Objective,
    equation: Equation,
    log10_t: np.ndarray,
    w0: np.ndarray,
    stepper: Stepper | None,
) -> Followed:
    equation = copy(equation)
    equation.agreement = _AGREEMENT
    followed = follow(ModelField(objective, w0), equation, log10_t, w0, stepper)
    followed = followed._replace(error=_ROUGHNESS * followed.error)
    if not followed.obstacle:
        return followed
    return followed._replace(
        obstacle=f"{followed.obstacle}. With a model, the cause may also be a kink such as the "
        "plain ReLU's, a NaN, or data that it can fit only in part"
    )


@np.errstate(over="ignore")  # A slope of e⁻¹⁰⁰⁰ is rightly 0.
def has_sharpened(objective: Objective, stepper: Stepper, step_size: float) -> bool:
    """Whether η‖∇²L‖ has grown past 1 at the last exact step, on its way to the 2 of a swing."""
    (w,) = stepper.advance(np.array([stepper.t]))
    gradient, nudge = objective.gradient(w), 1e-8 * np.linalg.norm(w)

    def product(v: np.ndarray) -> np.ndarray:
        return (objective.gradient(w + nudge * v) - gradient) / nudge

    return step_size * largest_gain(product, len(w)) > 1
