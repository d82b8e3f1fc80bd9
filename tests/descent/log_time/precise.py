"""The gradient flow in 80-digit decimals, by a method that shares nothing with the engine's."""

from decimal import Context, Decimal, localcontext

import numpy as np

ORDER = 10
decimals = np.frompyfunc(Decimal, 1, 1)
# An error in a probability acts like one in a margin, so it needs fewer digits than the sums do.
short_exp = np.frompyfunc(Context(prec=22, Emin=-(10**15)).exp, 1, 1)


def precise_flow(X, y, step_size, log10_t, weights=None, tolerance=1e-11):
    """From 0, under the logistic or softmax loss, by the extrapolated linearly implicit Euler rule.

    The state is w and then s = log(1 + t/t₀), for a t₀ at which little has moved.
    """
    with localcontext(prec=80, Emin=-(10**15), Emax=10**15):
        X, y = decimals(np.asarray(X, dtype=float)), np.asarray(y)
        classes = y.max() + 1
        weights = decimals(np.ones(len(X)) if weights is None else np.asarray(weights, dtype=float))
        own, unit = np.eye(classes, dtype=int)[y], 1 / (X * X).sum()
        # Two classes have the scores (0, w·x).
        free = slice(1, 2) if classes == 2 else slice(None)

        def rates(state, jacobian=False):
            scores = np.zeros(own.shape, dtype=object) + Decimal(0)
            scores[:, free] = X @ state[:-1].reshape(-1, X.shape[1]).T
            p = short_exp(scores - scores.max(axis=1, keepdims=True))
            p /= p.sum(axis=1, keepdims=True)
            others = np.array([p[:, np.arange(classes) != k].sum(axis=1) for k in range(classes)]).T
            scale = (unit * state[-1].exp() * weights)[:, None]
            g = ((scale * np.where(own, others, -p))[:, free].T @ X).ravel()
            if not jacobian:
                return np.append(g, 1)
            bend = np.where(np.eye(classes), (p * others)[:, None], -p[:, None] * p[:, :, None])
            bend = (scale[:, None] * bend)[:, free, free]
            H = np.tensordot(bend, X[:, None] * X[:, :, None], (0, 0)).swapaxes(1, 2)
            return np.vstack([np.column_stack([-H.reshape(len(g), -1), g]), [0] * len(state)])

        def extrapolated(state, h):
            J, row = rates(state, jacobian=True), []
            for n in range(1, ORDER + 1):
                inverse, point = _inverse(np.eye(len(J), dtype=int) * (n / h) - J), state
                for _ in range(n):
                    point = point + inverse @ rates(point)
                above, row = row, [point]
                for k, earlier in enumerate(above, start=1):
                    row.append(row[-1] + (row[-1] - earlier) * (n - k) / k)
            change, w = (row[-1] - row[-2])[:-1], row[-1][:-1]
            in_margins = np.abs(X @ change.reshape(-1, X.shape[1]).T).max() / (1 + row[-1][-1])
            return row[-1], float(max(np.abs(change).max() / np.abs(w).max(), in_margins / 10**4))

        state = decimals(np.zeros(own[0, free].size * X.shape[1] + 1))
        h, path = Decimal("0.1"), []
        for time in log10_t:
            end = (1 + Decimal(step_size) * 10 ** Decimal(float(time)) / unit).ln()
            while end - state[-1] > 1e-30:
                h = min(h, end - state[-1])
                try:
                    trial, error = extrapolated(state, h)
                except ArithmeticError:
                    trial, error = state, np.inf
                state = trial if error <= tolerance else state
                h *= Decimal(np.clip(0.8 * (tolerance / (error + 1e-99)) ** (1 / ORDER), 0.2, 3))
            path.append(state[:-1])
        return np.array(path, dtype=float)


def _inverse(A):
    """By Gauss and Jordan."""
    both = np.hstack([A, np.eye(len(A), dtype=int)]) + Decimal(0)
    for k in range(len(A)):
        pivot = k + np.argmax(np.abs(both[k:, k]))
        both[[k, pivot]] = both[[pivot, k]]
        row = both[k] / both[k, k]
        both -= both[:, k, None] * row
        both[k] = row
    return both[:, len(A) :]
