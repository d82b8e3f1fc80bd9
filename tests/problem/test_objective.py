import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from implicit_bias.problem.objective import Objective

seeds, class_counts = st.integers(0, 2**32), st.integers(2, 4)
losses = st.sampled_from(["logistic", "exponential", "polynomial"])


def random_data(seed, classes):
    rng = np.random.default_rng(seed)
    return rng, rng.normal(size=(9, 3)), np.arange(9) % classes


@given(seeds, class_counts, losses)
def test_whole_weights_equal_repeated_rows(seed, classes, loss):
    rng, X, y = random_data(seed, classes)
    counts = np.append(np.ones(4, int), rng.integers(0, 4, 5))
    weighted = Objective.of(X, y, loss, counts)
    repeated = Objective.of(X.repeat(counts, axis=0), y.repeat(counts), loss)
    w = rng.normal(size=weighted.rows.weight_shape)
    for quantity in [
        lambda each: each.log_total(each.margins(w)),
        lambda each: each.gradient(w),
        lambda each: each.rows.combine(np.exp(each.log_slope(each.margins(w)))),
        lambda each: each.safe_step(w),
        lambda each: each.total_weight,
    ]:
        assert_allclose(quantity(weighted), quantity(repeated), rtol=1e-11, atol=1e-12)


@given(seeds, class_counts, losses)
def test_a_stack_gives_what_its_members_give(seed, classes, loss):
    rng, X, y = random_data(seed, classes)
    objective = Objective.of(X, y, loss, rng.uniform(1, 2, 9))
    stack = rng.normal(size=(5, *objective.rows.weight_shape))
    for quantity in [objective.gradient, lambda w: objective.log_total(objective.margins(w))]:
        assert_allclose(quantity(stack), [quantity(w) for w in stack], rtol=1e-11, atol=1e-12)


def test_the_digest_follows_the_folded_rows_and_the_weights_alone():
    X, y = np.array([[0.0, 1], [2, 0]]), [0, 1]
    digest = Objective.of(X, y).digest
    assert Objective.of([[0, -1], [2, 0]], loss="exponential").digest == digest
    others = [
        Objective.of(X, y[::-1]),
        Objective.of(2 * X, y),
        Objective.of(X, y, "logistic", [1, 2]),
    ]
    assert digest not in {other.digest for other in others}


@pytest.mark.parametrize(
    ("weights", "message"),
    [([1, -2], "-2 in row 1"), ([1, np.nan], "in row 1"), ([0, 0], "every row"), ([1], "2 rows")],
)
def test_bad_weights_are_refused(weights, message):
    with pytest.raises(ValueError, match=message):
        Objective.of([[1], [2]], sample_weight=weights)
