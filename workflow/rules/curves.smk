CURVES = ["norm", "direction", "margin", "loss", "validation_loss"]
VALIDATED = [name for name, each in CONFIG.datasets.items() if each.validated]


def curve_figures(curves):
    return [figure(f"{{dataset}}/{curve}", curve, "Curves", "{dataset}") for curve in curves]


rule draw_curves:
    input:
        job(
            "draw_curves",
            settings=lambda w: {"title": w.dataset},
            dataset=DATASET,
            prediction=PREDICTION,
            run=RUN,
        ),
    output:
        curve_figures(CURVES),
    wildcard_constraints:
        dataset=any_of(VALIDATED),
    shell:
        RUN_JOB


use rule draw_curves as draw_training_curves with:
    output:
        curve_figures(curve for curve in CURVES if not curve.startswith("validation")),
    wildcard_constraints:
        dataset=any_of(name for name in CONFIG.datasets if name not in VALIDATED),


rule draw_reach:
    input:
        job("draw_reach", curve="figures/{dataset}/direction.csv"),
    output:
        figure("{dataset}/reach", "reach", "Curves", "{dataset}"),
    shell:
        RUN_JOB


rule curves:
    input:
        [
            expand(
                (rules.draw_curves if name in VALIDATED else rules.draw_training_curves).output,
                dataset=name,
            )
            for name in CONFIG.selected
        ],
