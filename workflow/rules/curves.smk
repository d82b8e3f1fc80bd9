from implicit_bias.spec.style import CURVES as EVERY_CURVE

USUAL = ["norm", "direction", "margin", "loss", "validation_loss"]
CURVES = CONFIG.style.panels if isinstance(CONFIG.style.panels, list) else USUAL
TRAINING_CURVES = [curve for curve in CURVES if not curve.startswith("validation")] or CURVES
VALIDATED = [name for name, each in CONFIG.datasets.items() if each.validated]


def has_two_features(dataset):
    features = len(dataset.rows[0]) if dataset.source == "rows" else getattr(dataset, "features", 0)
    return features == 2 or dataset.source in ("paper", "recipe")


# The datasets that have these figures, as far as the config tells. Of any other dataset, the job
# that draws its curves finds out, and adds them.
SPECIAL = {
    "boundary": [name for name, each in CONFIG.datasets.items() if has_two_features(each)],
    "ray": ["iris-3"],
}


def drawing(script, settings=lambda w: {}):
    """A job that draws a dataset's run."""
    return job(
        script,
        settings=lambda w: {"title": w.dataset, "model": CONFIG.descent_of(w.dataset).model}
        | settings(w),
        dataset=DATASET,
        prediction=PREDICTION,
        run=RUN,
    )


def dataset_figures(names):
    captions = {path.stem for path in (ROOT / "workflow/report").glob("*.rst")}
    return [
        figure(f"{{dataset}}/{name}", name if name in captions else "curve", "Curves", "{dataset}")
        for name in names
    ]


def described(wildcards):
    return Described(RUN.format(dataset=wildcards.dataset))


rule draw_curves:
    input:
        drawing(
            "draw_curves",
            lambda w: {
                "which": CONFIG.style.panels,
                "special": [name for name in SPECIAL if w.dataset not in SPECIAL[name]],
            },
        ),
    output:
        dataset_figures(CURVES),
    wildcard_constraints:
        dataset=any_of(VALIDATED),
    params:
        run=described,


use rule draw_curves as draw_training_curves with:
    output:
        dataset_figures(TRAINING_CURVES),
    wildcard_constraints:
        dataset=any_of(name for name in CONFIG.datasets if name not in VALIDATED),


use rule draw_curves as draw_other_curve with:
    input:
        drawing("draw_curves", lambda w: {"which": [w.curve], "special": []}),
    output:
        dataset_figures(["{curve}"]),
    wildcard_constraints:
        curve=any_of(curve for curve in EVERY_CURVE if curve not in CURVES),


use rule draw_other_curve as draw_boundary with:
    input:
        drawing("draw_boundary"),
    output:
        dataset_figures(["boundary"]),


use rule draw_other_curve as draw_animation with:
    input:
        drawing("draw_boundary"),
    output:
        "figures/{dataset}/boundary.gif",


use rule draw_other_curve as draw_ray with:
    input:
        drawing("draw_ray"),
    output:
        dataset_figures(["ray"]),


use rule draw_other_curve as draw_reach with:
    input:
        job("draw_reach", curve="figures/{dataset}/direction.csv"),
    output:
        dataset_figures(["reach"]),


include: "comparisons.smk"


rule curves:
    input:
        rules.comparisons.input,
        [
            expand(
                (rules.draw_curves if name in VALIDATED else rules.draw_training_curves).output,
                dataset=name,
            )
            for name in CONFIG.selected
        ],
        [
            expand(
                rule.output, dataset=[name for name in CONFIG.selected if name in SPECIAL[kind]]
            )
            for kind, rule in {"boundary": rules.draw_boundary, "ray": rules.draw_ray}.items()
        ],
