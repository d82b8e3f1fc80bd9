rule predict:
    input:
        job(
            "predict",
            settings=lambda w: CONFIG.descent_of(w.dataset)
            .for_theory()
            .model_dump(
                include={"loss", "optimizer", "step_size", "momentum", "batch_size", "w0"}
            ),
            dataset=DATASET,
        ),
    output:
        PREDICTION,
    shell:
        RUN_JOB
