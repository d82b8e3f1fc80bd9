"""Where gradient descent heads, from the data alone."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from implicit_bias.problem.objective import Objective
from implicit_bias.problem.rows import MultiClass, Problem
from implicit_bias.problem.threads import one_blas_thread
from implicit_bias.spec.descent import Descent
from implicit_bias.spec.types import keywords_of
from implicit_bias.theory.certificate import certify_optimum
from implicit_bias.theory.levels import find_levels, spans_all
from implicit_bias.theory.offset import find_offset
from implicit_bias.theory.prediction import Prediction
from implicit_bias.theory.rates import log10_horizon, rate_constants
from implicit_bias.theory.svm import solve_svm
from implicit_bias.theory.wide import narrowed


@keywords_of(Descent)
def predict(X: ArrayLike, y: ArrayLike | None = None, **settings: Any) -> Prediction:
    """The certified limit w(t) = ŵ log t + w̃ + … of `descend` with the same settings.

    Raises `NotSeparableError` if there is no ŵ, and `ValueError` if it cannot be certified.
    """
    descent = Descent.of(**settings)
    return prediction_of(Objective.of(X, y, descent.loss), descent)


@one_blas_thread()
def prediction_of(objective: Objective, descent: Descent) -> Prediction:
    if not descent.covered:
        raise ValueError(f"the theorem does not cover {descent.outside_theorem}")
    problem, w0 = objective.rows, objective.start(descent.w0)
    narrow, frame = narrowed(problem)
    narrow_w0 = frame.project(w0)
    with ThreadPoolExecutor(1) as beside:  # The default step can take as long as the SVM.
        safe_step = objective.with_features(narrow.X).safe_step
        stepping = beside.submit(lambda: descent.step_size or safe_step(narrow_w0))
        active = solve_svm(narrow, objective.signs)
    step_size = stepping.result()
    step = descent.effective_step(step_size, objective.total_weight)
    if not 0 < step < np.inf:
        raise ValueError(f"the effective step from step_size={step_size} does not fit a double")

    def lift(w: np.ndarray) -> np.ndarray:
        return frame.lift(w.reshape(narrow.weight_shape))

    levels = find_levels(active)
    first = levels[0]
    offset = find_offset(narrow, active.span, first, step)
    alpha = np.zeros(len(first.margins))
    alpha[first.members] = offset.alpha
    row_levels = np.zeros(len(alpha), dtype=int)
    for number, level in enumerate(levels, 1):
        row_levels[level.members] = number
    on_margin = np.isin(np.arange(len(alpha)), first.tied)

    w_hat = lift(first.w)
    spans_data = len(levels) == 1 and spans_all(active, np.flatnonzero(~on_margin))
    w_tilde = lift(offset.w)
    if spans_data and w0.any():  # No gradient ever moves the rest of w(0).
        w_tilde += w0 - lift(active.span.split(narrow_w0.ravel())[0] @ active.span.Q)
    theta = float(first.margins[~on_margin].min(initial=np.inf))
    kappa = min(theta - 1, offset.stiffness, 1.0) if len(levels) == 1 else 0.0
    with ThreadPoolExecutor(1) as beside:  # Both are passes over the data.
        horizon = beside.submit(log10_horizon, narrow, first, offset, kappa, step, narrow_w0)
        certificate = certify_optimum(problem, w_hat, alpha)
    samples, index = np.unique(first.independent // problem.rivals, return_inverse=True)
    return Prediction(
        classes=objective.classes,
        w_hat=w_hat,
        margin=float(1 / np.linalg.norm(w_hat)),
        support=np.unique(first.tied // problem.rivals),
        levels=np.array([w_hat, *(lift(level.w) for level in levels[1:])]),
        w_tilde=w_tilde,
        alpha=_per_row(problem, alpha),
        on_margin=_per_row(problem, on_margin),
        row_levels=_per_row(problem, row_levels),
        theta=theta,
        spans_data=spans_data,
        spanning_samples=problem.X[samples],
        spanning_index=index,
        spanning_contrasts=problem._replace(X=np.ones((len(problem.X), 1))).rows(first.independent),
        effective_step=step,
        kappa=kappa,
        log10_horizon=horizon.result(),
        settings=descent.for_theory().settings()
        | {
            "step_size": step_size,
            "momentum": descent.gamma,
            "w0": w0.tolist() if w0.any() else None,
        },
        **certificate,
        **rate_constants(w_hat.ravel(), w_tilde.ravel(), alpha, step),
    )


def _per_row(problem: Problem, values: np.ndarray) -> np.ndarray:
    if not isinstance(problem, MultiClass):
        return values
    rivals = values.reshape(-1, problem.rivals)
    return problem.by_class(np.zeros_like(rivals[:, :1]), rivals)
