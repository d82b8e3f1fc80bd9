EXPERIMENT_DATASET = "data/optimizers/{experiment}/dataset.npz"
EXPERIMENT_RUN = "data/optimizers/{experiment}/runs/{run}.npz"


wildcard_constraints:
    experiment=any_of(CONFIG.optimizers),


def experiment(wildcards):
    return CONFIG.optimizers[wildcards.experiment]


def experiment_dataset(wildcards):
    if isinstance(name := experiment(wildcards).dataset, str):
        return DATASET.format(dataset=name)
    return EXPERIMENT_DATASET.format(experiment=wildcards.experiment)


def for_each_run(wildcards, value):
    return {name: value(name, run) for name, run in experiment(wildcards).runs.items()}


rule experiment_dataset:
    input:
        job("dataset", settings=lambda w: experiment(w).dataset.settings()),
    output:
        EXPERIMENT_DATASET,


rule experiment_run:
    input:
        job(
            "descend",
            settings=lambda w: experiment(w).settings(w.run),
            dataset=experiment_dataset,
        ),
    output:
        EXPERIMENT_RUN,


rule check_optimizers:
    input:
        job(
            "check_optimizers",
            settings=lambda w: {
                "name": w.experiment,
                "claims": for_each_run(w, lambda name, run: run.claims.model_dump()),
            },
            dataset=experiment_dataset,
            runs=lambda w: for_each_run(w, lambda name, run: EXPERIMENT_RUN.format(run=name, **w)),
        ),
    output:
        gaps="data/optimizers/{experiment}/gaps.csv",
        claims="data/optimizers/{experiment}/claims.json",


rule draw_optimizers:
    input:
        job(
            "draw_optimizers",
            settings=lambda w: {"titles": for_each_run(w, lambda name, run: run.title or name)},
            gaps=str(rules.check_optimizers.output.gaps),
        ),
    output:
        figure("optimizers/{experiment}", "optimizers", "Optimizers"),
    params:
        runs=lambda w: [
            (literal(run.title or name), Described(EXPERIMENT_RUN.format(run=name, **w)))
            for name, run in experiment(w).runs.items()
        ],


rule optimizers:
    input:
        gated(
            "optimizers",
            claims=expand(rules.check_optimizers.output.claims, experiment=CONFIG.optimizers),
            evidence=expand(rules.draw_optimizers.output, experiment=CONFIG.optimizers),
        ),
