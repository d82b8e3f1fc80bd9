rule dataset:
    input:
        job("dataset", settings=lambda w: CONFIG.datasets[w.dataset].settings()),
    output:
        DATASET,
