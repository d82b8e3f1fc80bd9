from pathlib import Path

from implicit_bias.measure.models.one_layer import descend_layer, random_weights


def main(
    outputs: list[Path],
    rows: list[list[float]],
    labels: list,
    hidden: list[int],
    layer: int,
    steps: int,
    seed: int,
) -> None:
    weights = random_weights([len(rows[0]), *hidden], layer, seed)
    descend_layer(rows, labels, weights, layer=layer, steps=steps).save(outputs[0])
