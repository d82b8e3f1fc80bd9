"""The pieces under the claims, against plain loops and higher precision."""

import json
from dataclasses import replace

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from implicit_bias.descent.descend import descend
from implicit_bias.measure import stacks
from implicit_bias.measure.claims.check import Check, verdict
from implicit_bias.measure.claims.record import Claim, read_claims, write_claims
from implicit_bias.measure.claims.step_terms import summarise
from implicit_bias.measure.claims.table import markdown
from implicit_bias.measure.claims.verdicts import judge
from implicit_bias.problem.fold import fold
from tests.claims.cases import evidence


def iterates(e, count):
    run = descend(e.problem.X, log10_t=np.log10(np.arange(1, count + 1)), exact=True)
    return np.vstack([e.traces.w0, run.w])


@given(st.integers(0, 10**6), st.integers(2, 5))
def test_stacked_maps_equal_the_problems_own(seed, classes):
    rng = np.random.default_rng(seed)
    problem = fold(rng.standard_normal((7, 3)), rng.permutation(7) % classes)
    w, a = rng.standard_normal((4, *problem.weight_shape)), rng.random((4, 7, problem.rivals))
    margins = [problem.margins(each).ravel() for each in w]
    combined = [problem.combine(each).ravel() for each in a]
    np.testing.assert_allclose(stacks.margins(problem, w.reshape(4, -1)), margins, atol=1e-13)
    np.testing.assert_allclose(stacks.combine(problem, a.reshape(4, -1)), combined, atol=1e-13)


def test_step_terms_match_forty_digits():
    e = evidence("two-points")
    steps, matrix = e.traces.steps, mpmath.matrix
    with mpmath.workdps(40):
        X, w, step = matrix(e.problem.X.tolist()), matrix([0, 0]), mpmath.mpf(e.rate)

        def loss(w):
            return sum(mpmath.log1p(mpmath.exp(-u)) for u in X * w)

        def r(w, t):
            return w - matrix([mpmath.log(t), 0]) - matrix(e.w_tilde.tolist())

        for t in range(10):  # Each of these steps is a group of its own.
            descent = X.T * matrix([1 / (1 + mpmath.exp(u)) for u in X * w])
            after = w + step * descent
            drop = (loss(w) - loss(after)) / (step * mpmath.norm(descent) ** 2)
            assert abs(steps["drop"][t] - drop) <= steps["drop_noise"][t] < 1e-12
            if t:
                cross = t * ((r(after, t + 1) - r(w, t)).T * r(w, t))[0]
                assert abs(steps["cross"][t] - cross) <= steps["cross_noise"][t] < 1e-12
            w = after


@pytest.mark.parametrize("t", [1, 777, 4998])
def test_one_bad_step_among_thousands_is_found(t):
    e = evidence("two-points")
    w = iterates(e, 5000)
    w[t + 1] = w[t]
    steps = summarise(e.problem, e.loss, e.prediction, e.rate, w)
    assert (
        judge("descent", replace(e, traces=replace(e.traces, steps=steps)), "")[0].passed is False
    )


def test_the_quadrature_of_late_gradients_brackets_the_exact_sum():
    e = evidence("spanning")
    exact = summarise(e.problem, e.loss, e.prediction, e.rate, iterates(e, 10**5))
    (check,) = judge("summable-gradients", e, "")[1]
    at = np.abs(check.s - np.log(1e5)).argmin()
    late = check.measured[at] - e.traces.steps["gradient_squares"][-1]
    assert abs(check.measured[at] - exact["gradient_squares"][-1]) <= check.tolerance[at] < late / 2


@pytest.mark.parametrize(
    ("measured", "tolerance", "passed"),
    [
        ([5, 1.01], [np.inf, 0.02], True),
        ([5, 1.01], [np.inf, 0.5], None),
        ([5, 1.01], [np.nan, np.nan], None),
        ([5, 1.01], [1, 0.02], False),
        ([1, np.nan], [0.02, 0.02], False),
    ],
)
def test_a_check_passes_only_within_a_fine_tolerance(measured, tolerance, passed):
    check = Check("x", np.array([1.0, 2]), np.array(measured), "=", 1, np.array(tolerance))
    right = Check("y", np.array([1.0]), 0.5, "<=", 1, 0)
    assert verdict([right, check], id="a", dataset="b").passed is passed


def test_records_are_strict_json(tmp_path):
    claims = [
        Claim(id="a", dataset="b", measured=np.nan, tolerance=np.inf, predicted=np.float32(1)),
        Claim(id="a", dataset="c", passed=np.False_),
    ]
    write_claims(claims, tmp_path / "claims.json")
    records = json.loads((tmp_path / "claims.json").read_bytes(), parse_constant=pytest.fail)
    assert [records[0][key] for key in ("measured", "tolerance", "passed")] == [None] * 3
    assert records[1]["passed"] is False
    assert read_claims(tmp_path / "claims.json") == claims


def test_the_table_counts_verdicts_and_keeps_text_as_text():
    page = markdown(
        [
            Claim(id="a", dataset="b", passed=False, reason="<b>|\n", source="Lemma 1"),
            Claim(id="a", dataset="c", applies=False, reason="why"),
            Claim(id="a", dataset="d"),
        ]
    )
    assert [cell.strip() for cell in page.splitlines()[4].split("|")[1:-1]] == [*"a0111", "Lemma 1"]
    assert r"\<b>\|" in page
    assert "Does not apply to c: why." in page
