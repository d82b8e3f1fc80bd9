"""The answer for data on which the classes overlap, in part or everywhere."""

from collections.abc import Callable, Iterator

import numpy as np

from implicit_bias.analysis.words import Summary, listed, rows, spans

_KINDS = {"complete": "separable", "partial": "partly separable"}


def overlap(summary: Summary) -> Iterator[str]:
    grows = np.atleast_2d(summary["w_hat"]) != 0
    if summary["separation"] == "partial":
        yield "The data is partly separable: some rows are separated, and the others overlap."
        if summary["separated_rows"]:
            yield f"Separated from every other class are {rows(summary, 'separated_rows')}."
        if summary["partly_separated_rows"]:
            yield f"Separated from only some are {rows(summary, 'partly_separated_rows')}."
        opening = "These weights grow without bound, like log t"
        yield from _weights(summary, opening, "w_hat", grows, lambda w: "(+)" if w > 0 else "(-)")
        yield f"The separated rows' largest margin is {summary['margin']:.6g}."
    else:
        yield "The data is not separable: the classes overlap, and every weight stays finite."
    # Where every weight grows, the overlapping rows still settle on their finite fit.
    shown = grows if grows.all() else ~grows
    opening = "The overlapping rows have the finite fit"
    yield from _weights(summary, opening, "w_finite", shown, lambda w: f"= {w:.6g}")
    yield (
        f"At the limit, the training error is {100 * summary['training_error']:.3g}% and the "
        f"loss is {summary['loss_limit']:.6g}."
    )
    yield _conflict(summary)
    if (kind := summary["separation_with_intercept"]) is None:
        return  # Folded rows have lost their labels, so they can take no intercept.
    if kind != summary["separation"]:
        yield f"With --intercept the data is {_KINDS[kind]}."
    elif not summary["settings"]["dataset"].get("intercept"):
        yield "Adding --intercept would not change the kind of separation."


def _weights(
    summary: Summary, opening: str, key: str, shown: np.ndarray, say: Callable[[float], str]
) -> Iterator[str]:
    """A sentence for two classes, and a line for each class of more."""
    names = np.array([name or f"X[:, {i}]" for i, name in enumerate(summary["features"])])
    lists = {
        label: listed(f"{name} {say(w)}" for name, w in zip(names[row], weights[row], strict=True))
        for label, weights, row in zip(
            summary["classes"], np.atleast_2d(summary[key]), shown, strict=False
        )
        if row.any() and (len(shown) == 1 or weights.any())
    }
    if len(shown) == 1:
        yield f"{opening}: {''.join(lists.values())}."
    else:
        yield f"{opening}:"
        yield from (f"- {label}: {text}" for label, text in lists.items())


def _conflict(summary: Summary) -> str:
    numbers, numbering = summary["conflicting_rows"], summary["row_numbering"]
    if len(numbers) == 1:
        return f"Row {numbers[0]} ({numbering}) is zero, so no weights classify it."
    return f"Rows {listed(spans(numbers))} ({numbering}) conflict: no weights classify them all."
