"""The gradient of the summed loss, in the three forms that optimizers ask for."""

from typing import NamedTuple

from implicit_bias.problem.logs import log_sum_exp
from implicit_bias.problem.objective import Objective
from implicit_bias.problem.rows import Array, MultiClass, Problem

LOG_ZERO = -1e300  # Stands for log 0, and can be subtracted from itself.
_FAINT = 1e-200  # Below this, a sum may have lost terms to underflow.


class Logs(NamedTuple):
    """The numbers sign · exp(log_size)."""

    sign: Array
    log_size: Array


plain = Objective.gradient


def over_loss(objective: Objective, w: Array) -> Array:
    """∇L/L, whose largest entries never underflow."""
    u = objective.margins(w)
    shares = u.__array_namespace__().exp(objective.log_slope(u) - objective.log_total(u))
    return -objective.rows.tangent(w).combine(shares)


def in_logs(objective: Objective, w: Array) -> Logs:
    """∇L with a scale for each entry, so that none underflows.

    One scale is not enough where a feature, or a class, only meets rows far from the margin.
    """
    from jax import lax  # Here, since the other two forms need no JAX.

    xp = w.__array_namespace__()
    problem, log_slopes = objective.rows.tangent(w), objective.log_slope(objective.margins(w))
    top = log_slopes.max()
    sums = problem.combine(xp.exp(log_slopes - top))
    in_use = (problem.X != 0).any(axis=0) if problem is objective.rows else True
    sums, scale = lax.cond(
        ((xp.abs(sums) < _FAINT) & in_use).any(),
        lambda: _sums_by_entry(problem, log_slopes),
        lambda: (sums, xp.full_like(sums, top)),
    )
    return Logs(-xp.sign(sums), xp.maximum(scale + xp.log(xp.abs(sums)), LOG_ZERO))


def _sums_by_entry(problem: Problem, log_slopes: Array) -> tuple[Array, Array]:
    """−∇L as sums · exp(scale), at the price of an exponential for each entry of X."""
    from jax import lax

    xp = log_slopes.__array_namespace__()
    log_slopes = xp.maximum(log_slopes, LOG_ZERO)  # A sample of no weight may fill a batch.

    def one_class(weights: Logs) -> tuple[Array, Array]:
        exponents = xp.where(problem.X != 0, weights.log_size[:, None], LOG_ZERO)
        scale = exponents.max(axis=0)
        return (weights.sign[:, None] * problem.X * xp.exp(exponents - scale)).sum(axis=0), scale

    ones = xp.ones_like(log_slopes)
    if not isinstance(problem, MultiClass):
        return one_class(Logs(ones.ravel(), log_slopes.ravel()))
    sign = problem.by_class(ones[:, :1], -ones)
    log_size = problem.by_class(log_sum_exp(log_slopes)[:, None], log_slopes)
    return lax.map(one_class, Logs(sign.T, log_size.T))
