import logging
from pathlib import Path
from typing import Any

from implicit_bias.datasets.conflict import explain_conflict
from implicit_bias.datasets.dataset import Dataset
from implicit_bias.spec.descent import Descent
from implicit_bias.theory.predict import prediction_of
from implicit_bias.theory.separability import NotSeparableError


def main(outputs: list[Path], dataset: str, **settings: Any) -> None:
    data, descent = Dataset.load(dataset), Descent.of(**settings)
    try:
        prediction_of(data.objective(descent.loss), descent).save(outputs[0])
    except NotSeparableError as error:
        logging.getLogger("implicit_bias").info(error.describe(data.row_numbers, len(error.rows)))
        raise ValueError(explain_conflict(data, error.rows, error.intercept_helps)) from None
