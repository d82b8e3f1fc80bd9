# The whole DAG, small enough for tests.
select: [two-points, iris]

paper:
  figure1: { length: 100 }
  figure3: { length: 100 }
  figure4:
    length: 100
    runs:
      sgd: { seeds: 2 }
      sgd-momentum: { seeds: 2 }

figure3_continued: { published: 100, eps: [1e-4], log10_t: 100 }

claims: { losses: [], steps: 100, random_datasets: 5 }

network: { epochs: 3 }
relu_layer: { steps: 100 }

optimizers:
  margins: null
  two-classes:
    log10_t: 4
    runs:
      sign: { claims: { outlives_underflow: false } }
      gd-small-step: null
      gd-other-start: null
      adagrad: null
      adagrad-small-step: null
      adagrad-other-start: null
      coordinate: null
      adam-without-eps: null

sweep:
  datasets: [two-points]
  losses: [exponential]
  optimizers: [gd, { name: sgd, batch_size: 1 }]
  step_scales: [0.1, 1, 1e4]
  seeds: 2
  log10_t: 2
