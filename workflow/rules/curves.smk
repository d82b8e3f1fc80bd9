CURVES = ["norm", "direction", "margin", "loss", "validation_loss"]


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
        [figure(f"{{dataset}}/{curve}", curve, "Curves", "{dataset}") for curve in CURVES],
    shell:
        RUN_JOB


rule draw_reach:
    input:
        job("draw_reach", curve="figures/{dataset}/direction.csv"),
    output:
        figure("{dataset}/reach", "reach", "Curves", "{dataset}"),
    shell:
        RUN_JOB


rule curves:
    input:
        expand(rules.draw_curves.output, dataset=CONFIG.selected),
