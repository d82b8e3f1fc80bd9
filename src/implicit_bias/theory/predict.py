"""Where gradient descent heads, from the data alone."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from implicit_bias.problem.objective import Objective
from implicit_bias.problem.threads import one_blas_thread
from implicit_bias.spec.descent import Descent
from implicit_bias.spec.types import keywords_of
from implicit_bias.theory.active_set import NO_ROWS, Conflict
from implicit_bias.theory.columns import worst_column
from implicit_bias.theory.folded import callers_samples, contrasts, per_row
from implicit_bias.theory.prediction import Prediction
from implicit_bias.theory.rates import log10_horizon, rate_constants
from implicit_bias.theory.ray import Overlap, Ray, solve_ray, solve_ray_with_care
from implicit_bias.theory.separability import IllConditionedError, NotSeparableError
from implicit_bias.theory.split import Split, find_split, kind_with_intercept
from implicit_bias.theory.start import Start
from implicit_bias.theory.tolerances import UncertifiedError, overflow_is_uncertified


@keywords_of(Descent)
def predict(
    X: ArrayLike,
    y: ArrayLike | None = None,
    *,
    sample_weight: ArrayLike | None = None,
    **settings: Any,
) -> Prediction:
    """The certified limit w(t) = ŵ log t + w̃ + … of `descend` with the same settings.

    Raises `NotSeparableError` if there is no ŵ, and `IllConditionedError` if there is one that
    double precision cannot certify.
    """
    descent = Descent.of(**settings)
    return prediction_of(Objective.of(X, y, descent.loss, sample_weight), descent)


@one_blas_thread()
def prediction_of(objective: Objective, descent: Descent) -> Prediction:
    check_covered(descent)
    found = prediction_or_split(objective, descent, whole=False)
    if isinstance(found, Prediction):
        return found
    samples = callers_samples(objective, found.samples_in_conflict(objective.rows))
    helps = kind_with_intercept(objective, found, whole=False) == "complete"
    raise NotSeparableError(samples, helps)


def prediction_or_split(
    objective: Objective, descent: Descent, *, whole: bool
) -> Prediction | Split:
    """Most separable data is solved at once. If that fails, it is the split that says why."""
    overlap, _ = Overlap.empty(objective), objective.kernel  # Both threads use the kernel.
    try:
        with ThreadPoolExecutor(1) as beside:  # The default step can take as long as the SVM.
            start = beside.submit(Start.of, objective, descent)
            overshoot = beside.submit(lambda: start.result().overshoot(objective))
            ray = solve_ray(objective, overlap, lambda: start.result().step)
        return described(objective, start.result(), overshoot.result(), ray)
    except Conflict as conflict:
        suspects = conflict.rows
    except UncertifiedError:
        suspects = NO_ROWS
    split = find_split(objective.rows, suspects, whole=whole)
    if split.conflict.size:
        return split
    with blaming_a_column(objective, split.kind):
        ray = solve_ray_with_care(objective, overlap, start.result().step)
    return described(objective, start.result(), overshoot.result(), ray)


def check_covered(descent: Descent) -> None:
    if not descent.covered:
        raise ValueError(f"the theorem does not cover {descent.outside_theorem}")


@contextmanager
def blaming_a_column(objective: Objective, kind: str) -> Iterator[None]:
    """The split is certain by now, so only the user's columns can make a solver fail."""
    try:
        with overflow_is_uncertified():
            yield
    except (Conflict, UncertifiedError) as error:
        raise IllConditionedError(kind, worst_column(objective.X)) from error


def described(objective: Objective, start: Start, overshoot: float, ray: Ray) -> Prediction:
    descent, step, w0 = start
    w_hat, w_tilde = ray.levels[0], ray.w_tilde
    # Adam leaves the rows' span, so only a support that spans every weight pins its residual down.
    spans_data = ray.spans_data and (not descent.traits.adaptive or len(ray.independent) == w0.size)
    samples, index = np.unique(ray.independent // objective.rivals, return_inverse=True)
    prediction = Prediction(
        classes=objective.classes,
        w_hat=w_hat,
        margin=float(1 / np.linalg.norm(w_hat)),
        support=callers_samples(objective, np.unique(np.flatnonzero(ray.tied) // objective.rivals)),
        levels=ray.levels,
        w_tilde=w_tilde,
        alpha=per_row(objective, ray.alpha),
        on_margin=per_row(objective, ray.tied),
        row_levels=per_row(objective, ray.row_levels),
        theta=ray.theta,
        spans_data=spans_data,
        spanning_samples=objective.X[samples],
        spanning_index=index,
        spanning_contrasts=contrasts(objective.rows).rows(ray.independent),
        effective_step=step,
        kappa=ray.kappa,
        log10_horizon=log10_horizon(objective, ray, overshoot),
        settings=descent.settings(),
        **ray.certificate,
        **rate_constants(ray, w_tilde, step),
    )
    if not (prediction.spans_data and w0.any()):
        return prediction
    w_tilde = w_tilde + (w0 - prediction.within_span(w0))  # No gradient moves the rest of w(0).
    return replace(prediction, w_tilde=w_tilde, **rate_constants(ray, w_tilde, step))
