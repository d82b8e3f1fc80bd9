rule predict:
    input:
        job(
            "predict",
            settings=lambda w: CONFIG.descent_of(w.dataset).for_theory().settings(),
            dataset=DATASET,
        ),
    output:
        PREDICTION,
