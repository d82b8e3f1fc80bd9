# The datasets and descents of the default build. docs/config.md describes every key.

# The datasets whose curves and claims are built: a list of names, or null for all.
select: null

# How each dataset is descended, unless its own `descent` says otherwise.
descent:
  loss: logistic
  optimizer: gd
  step_size: null # The loss's safe step.
  log10_t: null # As far as the prediction calls for.

datasets:
  figure1: { source: paper, figure: 1 }
  figure3: { source: paper, figure: 3 }
  figure4: { source: paper, figure: 4 }
  gaussian: { source: gaussian, samples: 100, features: 5, margin: 0.25 }

  # The proof's two examples that attain the rates.
  one-point: { source: rows, rows: [[1, 0]], noise: 1, descent: { w0: [0, 3] } }
  two-points: { source: rows, rows: [[1, 2], [1, -1]], noise: 1 }

  # Degenerate data: a row on the margin has a zero coefficient.
  two-levels: { source: rows, rows: [[1, 0], [1, 1]], noise: 1 }
  three-levels: { source: rows, rows: [[1, 0, 0], [1, 1, 0], [1, 1, 1]], noise: 1 }

  iris: { source: sklearn, name: iris, classes: [0, 1] }
  digits: { source: sklearn, name: digits, classes: [3, 8] }
  breast-cancer: { source: sklearn, name: breast_cancer }
  # With all its rows and an intercept, its support spans the data, which is rare in real sets.
  cancer-spanned: { source: sklearn, name: breast_cancer, held_out: 0, intercept: true }
  wine: { source: sklearn, name: wine }
  # Only partly separable: one class lies apart, and the other two overlap.
  iris-3: { source: sklearn, name: iris, intercept: true, held_out: 0 }

# The paper's momentum is damped, which equals the heavy ball at a tenth of the step.
paper:
  figure1:
    dataset: figure1
    length: 2e6
    runs:
      gd: { optimizer: gd }
      momentum: { optimizer: momentum, step_scale: 0.1 }
  figure3:
    dataset: figure3
    length: 2e6
    runs:
      gd: { optimizer: gd }
      momentum: { optimizer: momentum, step_scale: 0.1 }
      adam: { optimizer: adam }
  figure4:
    dataset: figure4
    length: 5e5
    runs:
      sgd: { optimizer: gd, batch_size: 4, seeds: 10 }
      sgd-momentum: { optimizer: momentum, step_scale: 0.1, batch_size: 4, seeds: 10 }
