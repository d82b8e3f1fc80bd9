import hashlib
import json

# A run's file is named by its settings, so comparisons share it, and its label is free text.
COMPARED = {}


def stored(folder, dataset, descent):
    text = json.dumps(descent.settings(), sort_keys=True)
    key = hashlib.sha256(text.encode()).hexdigest()[:10]
    COMPARED[key] = descent
    return f"data/comparisons/{folder}/{dataset}/{key}.npz"


def compared_files(dataset, descent, seeds):
    return [
        {
            "dataset": DATASET.format(dataset=dataset),
            "prediction": stored("theory", dataset, descent.for_theory()),
            "run": stored("runs", dataset, descent.but(seed=descent.seed + number)),
        }
        for number in range(seeds)
    ]


COMPARED_FILES = {
    name: {label: compared_files(*run) for label, run in CONFIG.compared(name).items()}
    for name in CONFIG.comparisons
}


def compared_horizon(wildcards):
    descent = COMPARED[wildcards.key]
    if descent.log10_t is None and descent.skips_steps:
        return stored("theory", wildcards.dataset, descent.for_theory())


def comparison_settings(wildcards):
    comparison = CONFIG.comparisons[wildcards.comparison]
    style = CONFIG.style_of(wildcards.comparison).model_dump()
    style["formats"] = list(dict.fromkeys(CONFIG.style.formats + style["formats"]))
    models = {label: run[1].model for label, run in CONFIG.compared(wildcards.comparison).items()}
    return {"title": comparison.title, "style": style, "models": models}


rule predict_compared:
    input:
        job("predict", settings=lambda w: COMPARED[w.key].settings(), dataset=DATASET),
    output:
        "data/comparisons/theory/{dataset}/{key}.npz",


rule compared_run:
    input:
        job(
            "descend",
            settings=lambda w: COMPARED[w.key].settings(),
            dataset=DATASET,
            prediction=compared_horizon,
        ),
    output:
        "data/comparisons/runs/{dataset}/{key}.npz",


rule draw_comparison:
    input:
        job(
            "draw_comparison",
            settings=comparison_settings,
            runs=lambda w: COMPARED_FILES[w.comparison],
        ),
    output:
        figure("comparisons/{comparison}", "comparisons", "Comparisons"),
    wildcard_constraints:
        comparison=any_of(CONFIG.comparisons),
    params:
        runs=lambda w: {
            literal(label): Described(seeds[0]["run"], len(seeds))
            for label, seeds in COMPARED_FILES[w.comparison].items()
        },


rule comparisons:
    input:
        expand(rules.draw_comparison.output, comparison=CONFIG.comparisons),
