# What `implicit-bias analyze` builds, for the dataset that it puts in the config.

ANALYSIS = {
    "dataset": DATASET.format(dataset="analysis"),
    "prediction": PREDICTION.format(dataset="analysis"),
    "run": RUN.format(dataset="analysis"),
}
ANALYZED, ITS_DESCENT = CONFIG.datasets["analysis"], CONFIG.descent_of("analysis")
ITS_CURVES = CURVES if ANALYZED.validation or ANALYZED.held_out else CURVES[:-1]


rule draw_analysis:
    input:
        job("draw_curves", settings={"title": ANALYZED.path.name}, **ANALYSIS),
    output:
        [figure(f"analyze/{curve}", curve, "Analysis") for curve in ITS_CURVES],
    shell:
        RUN_JOB


rule arrival:
    input:
        job(
            "arrival",
            settings=ITS_DESCENT.settings() | {"far": ITS_DESCENT.skips_steps},
            **ANALYSIS,
        ),
    output:
        "data/arrival.json",
    shell:
        RUN_JOB


rule summary:
    input:
        job(
            "summary",
            settings={
                "file": ANALYZED.path.name,
                "theorem_applies": ITS_DESCENT.covered,
            },
            claims="data/claims/analysis.json",
            arrival="data/arrival.json",
            **ANALYSIS,
        ),
    output:
        "figures/analyze/summary.json",
    shell:
        RUN_JOB


rule analyze:
    input:
        rules.draw_analysis.output,
        rules.summary.output,
