rule dataset:
    input:
        job("dataset", settings=lambda w: CONFIG.datasets[w.dataset].settings()),
    output:
        DATASET,


rule predict:
    input:
        job(
            "predict",
            settings=lambda w: CONFIG.descent_of(w.dataset).theory_settings(),
            dataset=DATASET,
        ),
    output:
        PREDICTION,


def prediction_for_horizon(wildcards):
    descent = CONFIG.descent_of(wildcards.dataset)
    if descent.log10_t is None and descent.skips_steps:
        return PREDICTION.format(**wildcards)


rule descend:
    input:
        job(
            "descend",
            settings=lambda w: CONFIG.descent_of(w.dataset).settings(),
            dataset=DATASET,
            prediction=prediction_for_horizon,
        ),
    output:
        RUN,
