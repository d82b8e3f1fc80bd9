# The three figures of `snakemake models`. docs/models.md describes them.
# Each run takes the keys of `descent`. The figure's claim must fail for the run named control.

models:
  # The ℓ2 max margin of these rows is (−0.3, 0.24, 0.82), and the ℓ1 max margin (0, 0, 1).
  passage:
    dataset: { source: rows, rows: [[-3, -3, 1], [1, 2, 1], [-2, -1, 4]] }
    runs:
      scale-1: { model: { name: diagonal, scale: 1 }, title: α = 1 }
      scale-3: { model: { name: diagonal, scale: 3 }, title: α = 3 }
      scale-10: { model: { name: diagonal, scale: 10 }, title: α = 10 }
      scale-30: { model: { name: diagonal, scale: 30 }, title: α = 30 }
      scale-100: { model: { name: diagonal, scale: 100 }, title: α = 100 }
      control: { model: { name: diagonal, scale: 10, depth: 1 }, title: "control: linear" }

  deep-linear:
    dataset: { source: sklearn, name: iris, classes: [0, 1], held_out: 0 }
    runs:
      depth-2: { model: { name: deep_linear, depth: 2 }, title: depth 2 }
      depth-3: { model: { name: deep_linear, depth: 3 }, title: depth 3 }
      depth-4: { model: { name: deep_linear, depth: 4 }, title: depth 4 }
      control: { model: { name: diagonal, depth: 3 }, title: "control: diagonal" }

  # One ring within another.
  two-layer:
    dataset:
      source: rows
      intercept: true
      rows: [[0.6, 0.1], [0.2, 0.5], [-0.5, 0.5], [-0.6, -0.1], [-0.2, -0.5], [0.4, -0.5],
             [1.8, 0], [1.5, 0.9], [0.7, 1.3], [0, 1.4], [-0.8, 1.3], [-1.4, 0.8],
             [-1.3, 0], [-1.4, -0.8], [-0.7, -1.2], [0, -1.5], [0.8, -1.3], [1.3, -0.8]]
      labels: [1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
    runs:
      rounded-relu: { model: { name: two_layer, activation: rounded_relu }, title: rounded ReLU }
      squared-relu: { model: { name: two_layer, activation: squared_relu }, title: squared ReLU }
      control: { model: deep_linear, title: "control: deep linear" }
