from pathlib import Path

from implicit_bias.measure.claims.generic import check_random_datasets
from implicit_bias.measure.claims.lines import write_lines
from implicit_bias.measure.claims.record import write_claims


def main(outputs: list[Path], count: int, seed: int) -> None:
    claim, checks = check_random_datasets(count, seed)
    write_claims([claim], outputs[0])
    write_lines([(claim, checks)], outputs[1])
