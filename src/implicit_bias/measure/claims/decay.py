"""The exponent at which the residual decays, where the support spans the data.

The paper gives no rate. Near r = 0, the exponential loss's flow is linear in s = log t:

    dr/ds = −Hr + Σ aₙxₙ over the other rows,    with H = Σ_S αxxᵀ.

Each mode of H decays like t^(−λ), and each aₙ like t^(−ν) with ν = ŵ·xₙ − 1. The slowest of them
all remains, so ‖r‖ falls like t^(−κ) with κ = min(λ, ν).
"""

import numpy as np

from implicit_bias.measure.claims.check import Check
from implicit_bias.measure.claims.expansion import Expansion
from implicit_bias.measure.claims.iterates import Iterates
from implicit_bias.measure.claims.trajectory import ROUNDING
from implicit_bias.measure.quantities import norm
from implicit_bias.theory.residual import linear_response


def decay_exponent(start: Iterates, end: Iterates, expansion: Expansion) -> Check:
    """−Δ log‖r‖ / Δ log t over windows of one width, against κ. `expansion` is that of `start`.

    The linear equation, solved from the window's start, tells how much the faster modes still add
    to that exponent. An error δ in ‖r‖ adds δ/(‖r‖ − δ) over the width.
    """
    others, width = ~start.support, end.s[0] - start.s[0]
    rates, modes = start.modes
    exponents = start.margins_of(start.w_hat)[others] - 1
    # What a unit weight on each other row adds to each mode by the window's end.
    response = start.margins_of(modes)[:, others] * linear_response(rates, exponents, width)

    def solve(s: np.ndarray, w: np.ndarray, r: np.ndarray, r_end: np.ndarray) -> list[np.ndarray]:
        a = start.weights(s, start.margins_of(w))[:, others]
        linear = norm(r @ modes.T * np.exp(-rates * width) + a @ response.T)
        z = np.maximum(np.abs(start.margins_of(r)), np.abs(start.margins_of(r_end)))
        # On the support |e^(−z) − 1 + z| ≤ z²e^|z|/2, and H⁻¹ turns that force into a distance.
        own = np.sqrt((z**2 * np.exp(z) / 2)[:, ~others] ** 2 @ start.alpha[~others] / rates[-1])
        # Another row's weight has the factor e^(−z), which the linear equation holds fixed.
        change = np.exp(np.log(a) + 2 * z[:, others]) * -np.expm1(-2 * z[:, others])
        return [linear, own + np.minimum(change, 1e300) @ np.linalg.norm(response, axis=0)]

    linear, quadratic = start.in_blocks(solve, start.s, start.w, start.r, end.r)
    first, last = (norm(each.r @ modes.T) for each in (start, end))
    noise = expansion.span_error["numerical error"] * (1 + end.size / start.size) / 2
    noise += ROUNDING * np.sqrt(rates[0] / rates[-1]) * first  # The modes lose these digits.
    room = np.maximum(linear - quadratic - noise, 0)
    slowest = min(rates[-1], exponents.min(initial=np.inf))
    tolerance = {
        "faster modes": np.abs(np.log(first / linear) / width - slowest),
        "quadratic terms": quadratic / room / width,
        "numerical error": noise / room / width,
    }
    measured, kappa = np.log(first / last) / width, start.prediction.kappa
    tolerance = {name: np.where(room > 0, term, np.inf) for name, term in tolerance.items()}
    return Check("the exponent of ‖r‖", end.s, measured, "=", kappa, tolerance).where(room > 0)
