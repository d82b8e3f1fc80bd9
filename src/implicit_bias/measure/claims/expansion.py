"""How far a run may still be from the path ŵ log t + w̃. Every limit's tolerance starts here.

Within the support's span, the residual obeys dr/ds = Σ_S α (e^(−z) − 1) x + f, where s = log t and
z = x·r. The forcing f is all that this leaves out. Since z (1 − e^(−z)) ≥ z²/(1 + |z|),

    d‖r‖/ds ≤ −λ‖r‖/(1 + max|z|) + ‖f‖,

with λ the smallest non-zero eigenvalue of Σ αxxᵀ. We integrate this from one early iterate on, with
z and f as the run has them. The bound tends to zero whatever w̃ is, so a wrong w̃ ends up outside it.
"""

import numpy as np

from implicit_bias.measure.claims.check import Terms
from implicit_bias.measure.claims.iterates import Iterates
from implicit_bias.theory.residual import gronwall_bound, remaining, row_weights

_SMOOTH = 0.1  # The share of a step that the flow's equation may leave out where we start.
_MEMORY = 100  # Momentum forgets an earlier velocity within this many times k steps.
_UNKNOWN_LAG = 1e12  # Stands for k with batches and Adam, which so get twelve decades to settle.


class Expansion:
    """w = `path` + a residual within the support's span + a drift outside it.

    Outside that span the theory predicts no value. There the path takes the one that the run has
    once nothing moves it any more, or else at half of its last log t.
    """

    def __init__(self, run: Iterates) -> None:
        s, r, sums, lengths = run.s, run.r, run.sums, run.row_lengths[run.support]
        self.within = run.within_span(r)
        self.outside = r - self.within
        # Twice the run's own estimate. Rounding moves a mode by more, the softer it is.
        noise = (2 * run.error + run.rounding / np.sqrt(min(run.stiffness, 1))) * run.size

        # The other rows push freely, a finite step bends the whole gradient, and the loss's tail
        # changes the support's weights by a factor.
        self.tail, step_share, self.settled = _departures_from_the_flow(run)
        own = sums.support_weight * lengths.max()
        self.disturbance = run.push + step_share * (own + sums.other_force)
        push = sums.other_force + self.disturbance
        self.forcing = push + own * np.expm1(self.tail)

        bound, first = np.full(len(s), np.inf), self.settled.argmax()
        if self.settled.any():
            rates = run.stiffness / (1 + run.largest_margin(self.within, run.support))
            size = np.linalg.norm(self.within[first]) + noise[first]
            bound[first:] = gronwall_bound(size, s[first:], rates[first:], self.forcing[first:])

        way = remaining(s, push)
        still = self.settled & (way * run.row_lengths.max() <= run.rounding)
        rest = np.argmax(still | (s >= s[-1] / 2))
        drift = np.where(self.settled & self.settled[rest], np.abs(way - way[rest]), np.inf)
        self.path = run.w - r + self.outside[rest]
        self.offset = np.linalg.norm(run.w_tilde + self.outside[rest])  # ‖path − ŵ log t‖

        # Bounds on ‖w − path‖ within the span and in all.
        self.span_error: Terms = {"residual": bound, "numerical error": 2 * noise}
        undamped = run.undamped * np.abs(s - s[rest])
        self.error = self.span_error | {"drift": drift, "rounding": noise + undamped}
        # A bound on the support's |z|. Stiff directions damp a numerical error δ, so that
        # Σ α (x·δ)² ≤ ‖δ‖², and a row with a large α feels less of it.
        felt = np.minimum(lengths, run.alpha[run.support] ** -0.5).max()
        self.margin_error = {"residual": lengths.max() * bound, "numerical error": felt * noise}


def _departures_from_the_flow(run: Iterates) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Two shares by which the run departs from the exponential loss's flow; and when it settles.

    A row's slope is within a factor e^(±2p^μ) of e^(−u), where p is the largest slope of a sample.
    Steps follow dw/ds = g + k η' ∇²L g, with k ≤ (1 + γ)/(2(1 − γ)) and ‖∇²L‖ at most the summed
    slopes times max‖x‖²; we allow twice that term for those of higher order.
    """
    descent, mu = run.descent, min(run.objective.loss.TAIL)  # type: ignore[arg-type]
    slopes = np.exp(np.log((run.sums.support_weight + run.sums.other_weight) / run.step) - run.s)
    largest = slopes / row_weights(run.objective).min()
    tail = (2 * largest**mu if np.isfinite(mu) else np.zeros(len(slopes))) + run.coupling

    k = 0 if descent.optimizer == "flow" else (1 + descent.gamma) / (2 * (1 - descent.gamma))
    k = _UNKNOWN_LAG if descent.least_steps else k
    step_share = 2 * k * run.step * slopes * run.row_lengths.max() ** 2

    rough = np.flatnonzero(~((tail <= 1) & (step_share <= _SMOOTH)))
    smooth_from = np.append(run.s, np.inf)[rough.max(initial=-1) + 1]
    return tail, step_share, run.s >= np.log(2) + max(smooth_from, np.log(_MEMORY * k))
