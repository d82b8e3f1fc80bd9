"""The descents that the claims need besides the run, within a budget of work."""

from dataclasses import replace

import numpy as np

from implicit_bias.descent.descend import run_descent
from implicit_bias.descent.divergence import DivergedError, UnreachableError
from implicit_bias.descent.run import Run
from implicit_bias.descent.times import times_up_to
from implicit_bias.measure.claims.check import RESOLUTION
from implicit_bias.measure.claims.evidence import Evidence
from implicit_bias.measure.claims.iterates import Iterates
from implicit_bias.measure.claims.split import Split
from implicit_bias.measure.claims.trajectory import Trajectory
from implicit_bias.measure.quantities import flat
from implicit_bias.problem.objective import Objective
from implicit_bias.spec.descent import Descent
from implicit_bias.theory.prediction import Prediction
from implicit_bias.theory.separated import Separation

STEPS = 10**4  # Checked one by one, on small data.
STRIDE = 1e-3  # In log t, of the differences along the flow.
FAR = 1e4  # A log10_t that makes the terms in 1/log t small.
_SMALL = 10**6  # Entries in the folded rows, up to which a flow is cheap.
_STEP_WORK = 4e4  # Multiplications in a step, beyond which fewer steps are checked.
_MARGIN_WORK = 200  # What the loss of one margin costs, in multiplications.
_ENTRIES = 2 * 10**6  # Margins or weights over all times, beyond which times are left out.
_FEWEST = 48  # Times or steps, however many the rows.
_WINDOWS = 128  # Along the flow. That puts several between the transient and the rounding of r.
_EARLY = 30  # A log10_t that takes in the transient of raw data, which lasts to about 20.
_WHOLE = 35  # The log t up to which a double tells one step from the next.


def evidence_of(
    objective: Objective,
    descent: Descent,
    theory: Prediction | Separation,
    run: Run,
    validation: Objective | None = None,
    steps: int = STEPS,
) -> Evidence | Split:
    descent = descent.but(step_size=run.settings["step_size"])
    rows, entries = len(objective.X) * objective.rivals, theory.w_hat.size
    held = max(_ENTRIES // entries, _FEWEST // 4)  # Iterates that are in memory at once.
    s, w = saved_iterates(run, min(max(_ENTRIES // rows, _FEWEST), held))
    saved = Trajectory(objective, descent, s, w, run.error)
    small = rows * entries <= _SMALL
    if small and descent.log10_t is None and theory.w_hat.any():
        saved = _continued(saved, theory.log10_horizon)
    fields = objective, descent, saved.s, saved.w, saved.error
    prediction = theory.prediction if isinstance(theory, Separation) else theory
    if prediction is None:
        return Split(*fields, theory)  # type: ignore[arg-type]

    e = Evidence(*fields, prediction, validation)
    if descent.batch_size and run.handover:  # The noise that is left out does not grow with w.
        e = replace(e, error=e.error * np.interp(np.log(run.handover), e.s, e.size) / e.size[-1])
    if descent.optimizer == "gd" and not descent.batch_size:
        affordable = steps * _STEP_WORK / (len(objective.X) * entries + _MARGIN_WORK * rows)
        count = min(steps, max(affordable, _FEWEST), held, np.exp(min(s[-1], _WHOLE)))
        e = replace(e, steps=first_steps(e, round(count)))
    if small and objective.loss.TAIL and not prediction.degenerate:
        e = replace(e, flow=flow_from_elsewhere(e))
    return e


def saved_iterates(run: Run, most: int) -> tuple[np.ndarray, np.ndarray]:
    """s = log t and the flat iterates at about `most` of the run's times, the last among them."""
    s = run.log10_t * np.log(10)
    if run.settings["optimizer"] != "flow":  # It saves the nearest whole step.
        s = np.where(s < _WHOLE, np.log(np.rint(np.exp(np.minimum(s, _WHOLE)))), s)
    order = np.unique(s, return_index=True)[1]
    order = order[s[order] > 0] if s.max() > 0 else order  # No ratio to log t exists at t = 1.
    kept = order[:: -1 - len(order) // (most + 1)][::-1]
    return s[kept], flat(run.w)[kept]


def first_steps(e: Iterates, count: int) -> Iterates | str:
    s = np.log(np.arange(1, max(count, 2) + 1))
    steps = _followed(e, e.objective, e.descent.but(exact=True), s)
    if isinstance(steps, str):
        return steps
    return replace(steps, s=np.append(-np.inf, s), w=np.vstack([e.w0, steps.w]))


def flow_from_elsewhere(e: Iterates) -> Iterates | str:
    """The exponential loss's gradient flow from a random start, which has the run's ŵ and w̃.

    It is saved in fours, at s − STRIDE, s, s + STRIDE and s + h, where ‖r‖ should fall by a factor
    e² within h. Where r has no limit of its own, only the early part is of use.
    """
    if e.rounding > RESOLUTION:
        return "rounding hides the margins of ŵ; standardize the columns"
    settled = e.prediction.log10_horizon if e.prediction.spans_data else _EARLY
    end = max(min(e.s[-1], settled * np.log(10)), 1)
    h = min(2 / e.prediction.kappa, end / 2)
    count = np.clip(_ENTRIES // (4 * len(e.alpha)), _FEWEST // 4, _WINDOWS)
    s = np.add.outer(np.geomspace(0.25, end - h, count), [-STRIDE, 0, STRIDE, h]).ravel()

    # A random direction in the support's span, added to ŵ so that no margin is lower than at w(0).
    support = np.flatnonzero(e.support)
    change = np.random.default_rng(0).standard_normal(len(support))
    aside = np.linalg.lstsq(e.objective.rows.rows(support), change)[0]
    aside /= np.abs(e.margins_of(aside) / e.margins_of(e.w_hat)).max()
    w0 = (e.w0 + 2 * (e.w_hat + aside)).reshape(e.prediction.w_hat.shape)
    flow = Descent.of(loss="exponential", optimizer="flow", step_size=e.step, w0=w0)
    return _followed(e, e.objective.with_loss("exponential"), flow, s)


def _continued(run: Trajectory, settled: float) -> Trajectory:
    """If the run has reached the log10_t where it is `settled`, add later iterates up to FAR."""
    s, end = times_up_to(FAR) * np.log(10), run.s[-1] + 1
    if not settled * np.log(10) <= end < s[-1]:
        return run
    try:
        later = run_descent(run.objective, run.descent, s[s > end] / np.log(10))
    except UnreachableError:
        return run
    s, w = np.append(run.s, s[s > end]), np.vstack([run.w, flat(later.w)])
    return replace(run, s=s, w=w, error=max(run.error, later.error))


def _followed(e: Iterates, objective: Objective, descent: Descent, s: np.ndarray) -> Iterates | str:
    try:
        run = run_descent(objective, descent, s / np.log(10))
    except (DivergedError, UnreachableError) as error:
        return f"a further descent that it needs could not be followed: {error}"
    return Iterates(objective, descent, s, flat(run.w), run.error, e.prediction)
