import numpy as np
import pytest
from numpy.testing import assert_array_equal

import implicit_bias as ib
from implicit_bias.problem.objective import Objective
from implicit_bias.spec.descent import Descent
from tests.descent.reference import two_classes


def test_a_stored_run_names_the_data_that_it_was_given(tmp_path):
    wide = two_classes(3, 9)  # It is descended in other coordinates.
    ib.descend(wide, log10_t=[2]).save(tmp_path / "run.npz")
    assert ib.Run.load(tmp_path / "run.npz").digest == Objective.of(wide).digest


def test_another_trainers_iterates_become_a_run():
    run = ib.Run.from_iterates([0, 10, 100], [[[1, 2]], [[3, 4]], [[5, 6]]])
    assert_array_equal(run.log10_t, [1, 2])
    assert_array_equal(run.w, [[3, 4], [5, 6]])
    assert run.settings["w0"] == [1, 2]
    assert not Descent.recorded(run.settings).covered
    assert Descent.recorded(ib.Run.from_iterates([1], [[1]], step_size=0.1).settings).covered


@pytest.mark.parametrize(
    ("steps", "w", "message"),
    [
        ([1, 2], np.ones((3, 2)), r"shape \(2, features\).*not \(3, 2\)"),
        ([1, 2], [1, 2], "shape"),
        ([1, 2], [[1, 2], [3]], "w must hold real numbers"),
        ([1, 2], [[1], [np.nan]], "w must be finite"),
        ([0.5, 2], np.ones((2, 2)), "whole numbers"),
        ([0], np.ones((1, 2)), "not all of them 0"),
    ],
)
def test_bad_iterates_are_refused_by_name(steps, w, message):
    with pytest.raises(ValueError, match=message):
        ib.Run.from_iterates(steps, w)
