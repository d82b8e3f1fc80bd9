MODEL_DATASET = "data/models/{study}/dataset.npz"
MODEL_RUN = "data/models/{study}/runs/{run}.npz"


wildcard_constraints:
    study=any_of(CONFIG.models),


def model_runs(wildcards):
    return CONFIG.models[wildcards.study].runs


def first_model_run(wildcards):
    return next(name for name in model_runs(wildcards) if name != "control")


rule model_dataset:
    input:
        job("dataset", settings=lambda w: CONFIG.models[w.study].dataset.settings()),
    output:
        MODEL_DATASET,


rule model_run:
    input:
        job(
            "descend",
            settings=lambda w: CONFIG.models[w.study].settings(w.run),
            dataset=MODEL_DATASET,
        ),
    output:
        MODEL_RUN,


rule check_models:
    input:
        job(
            "check_models",
            settings=lambda w: {
                "name": w.study,
                "models": {name: run.model for name, run in model_runs(w).items()},
            },
            dataset=MODEL_DATASET,
            runs=lambda w: {name: MODEL_RUN.format(run=name, **w) for name in model_runs(w)},
        ),
    output:
        numbers="data/models/{study}/numbers.csv",
        claims="data/models/{study}/claims.json",


rule draw_models:
    input:
        job(
            "draw_models",
            settings=lambda w: {
                "name": w.study,
                "titles": {name: run.title or name for name, run in model_runs(w).items()},
                "model": model_runs(w)[first_model_run(w)].model,
            },
            numbers=str(rules.check_models.output.numbers),
            dataset=MODEL_DATASET,
            first_run=lambda w: MODEL_RUN.format(run=first_model_run(w), **w),
        ),
    output:
        figure("models/{study}", "models", "Models"),


rule models:
    input:
        gated(
            "models",
            claims=expand(rules.check_models.output.claims, study=CONFIG.models),
            evidence=expand(rules.draw_models.output, study=CONFIG.models),
        ),
