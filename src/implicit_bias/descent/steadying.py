"""How an optimizer that ignores the gradient's size learns from batches.

Left alone it moves as far for a batch that is fitted well as for one that is not, so it follows
the bulk of the rows and can misclassify the rest for ever. It has to remember earlier batches.
The memory lasts √t steps: ever longer, while steps of 1/√t keep it about equally fresh.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from implicit_bias.descent.gradients import LOG_ZERO, over_loss
from implicit_bias.descent.update import Rule
from implicit_bias.problem.objective import Objective
from implicit_bias.problem.rows import Array


class Scaled(NamedTuple):
    """The gradient `over_loss` · exp(`log_loss`)."""

    over_loss: Array
    log_loss: Array


# From the remembered gradient, the batch's, and 1/√t, to the one to follow and remember.
Steadying: TypeAlias = Callable[[Scaled, Scaled, Array], Scaled]


def scaled(objective: Objective, w: Array) -> Scaled:
    return Scaled(over_loss(objective, w), objective.log_total(objective.margins(w)))


def running_mean(old: Scaled, new: Scaled, rate: Array) -> Scaled:
    """The batches' mean gradient, over their mean loss."""
    xp = new.over_loss.__array_namespace__()
    log_new = new.log_loss + xp.log(rate)
    log_loss = xp.logaddexp(old.log_loss + xp.log1p(-rate), log_new)
    share = xp.exp(log_new - log_loss)
    return Scaled((1 - share) * old.over_loss + share * new.over_loss, log_loss)


def over_recent_peak(old: Scaled, new: Scaled, rate: Array) -> Scaled:
    """This batch's gradient, over the largest recent loss of a batch."""
    xp = new.over_loss.__array_namespace__()
    peak = xp.maximum(new.log_loss, old.log_loss - rate)
    return Scaled(new.over_loss * xp.exp(new.log_loss - peak), peak)


def steadied(rule: Rule, steadying: Steadying) -> Rule:
    """The rule, fed with the steadied gradient in place of the batch's `scaled` one."""

    def init(w: Array) -> tuple:
        return 1.0, Scaled(0 * w, LOG_ZERO), rule.init(w)

    def update(gradient: Scaled, memory: tuple, w: Array) -> tuple[Array, tuple]:
        t, remembered, inner = memory
        remembered = steadying(remembered, gradient, t**-0.5)
        move, inner = rule.update(remembered.over_loss, inner, w)
        return move, (t + 1, remembered, inner)

    return Rule(init, update)
