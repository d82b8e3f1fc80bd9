from pathlib import Path

from implicit_bias.measure.claims.record import read_claims
from implicit_bias.plots.claims_overview import overview_figure, verdict_table
from implicit_bias.plots.style import save


def main(outputs: list[Path], claims: str) -> None:
    table = verdict_table(read_claims(claims))
    save(overview_figure(table), table, outputs[0])
