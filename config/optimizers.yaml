# Part of the default build: the paper's Adam, and three others, until it has come back to ŵ.
figure3_continued:
  dataset: figure3
  published: 2e6
  eps: [1e-4, 1e-8, 1e-12, 0]
  log10_t: 1e4

# What `snakemake optimizers` runs: a figure per experiment. docs/optimizers.md describes every key.
# The rows were chosen so that each norm's best direction is far from the best in the other norms.
optimizers:
  margins:
    dataset: { source: rows, rows: [[2, -3, -4], [4, 0, -3], [4, 4, -1]], labels: [0, 1, 2] }
    log10_t: 6
    runs:
      gd:
        title: gradient descent
        claims: { maximises: l2, misses: [linf, l1, spectral] }
      normalized:
        title: normalised descent
        optimizer: normalized
        claims: { maximises: l2, misses: [linf], sooner_than: gd, outlives_underflow: true }
      polynomial:
        title: GD, polynomial tail
        loss: polynomial
        claims: { misses: [l2] }
      sign:
        title: sign descent
        optimizer: sign
        claims: { maximises: linf, misses: [l2, l1, spectral] }
      coordinate:
        title: coordinate descent
        optimizer: coordinate
        claims: { maximises: l1, misses: [l2, linf, spectral] }
      spectral:
        title: spectral descent
        optimizer: spectral
        claims: { maximises: spectral, misses: [l2, linf, l1] }
      adam-without-eps:
        title: Adam, ε = 0
        optimizer: adam
        options: { eps: 0 }
        step_size: 0.1
        claims: { maximises: linf, misses: [l2] }
      adam-with-eps:
        title: Adam, ε = 10⁻⁸
        optimizer: adam
        schedule: power
        step_size: 0.1
        claims: { maximises: l2, differs_from: adam-without-eps }
      adagrad:
        title: AdaGrad, step 1
        optimizer: adagrad
        step_size: 1
        claims: { misses: [l2, linf, l1, spectral] }

  two-classes:
    dataset: { source: rows, rows: [[-3, -3, 1], [1, 2, 1], [-2, -1, 4]] }
    log10_t: 7
    runs:
      gd:
        title: gradient descent
        claims: { maximises: l2, misses: [linf, l1] }
      gd-small-step:
        title: GD, step 0.01
        step_size: 0.01
        claims: { same_limit_as: gd }
      gd-other-start:
        title: GD, from (1, 1, 1)
        w0: [1, 1, 1]
        claims: { same_limit_as: gd }
      adagrad:
        title: AdaGrad, step 1
        optimizer: adagrad
        step_size: 1
        claims: { misses: [l2] }
      adagrad-small-step:
        title: AdaGrad, step 0.01
        optimizer: adagrad
        step_size: 0.01
        claims: { differs_from: adagrad }
      adagrad-other-start:
        title: AdaGrad, from (1, 1, 1)
        optimizer: adagrad
        step_size: 1
        w0: [1, 1, 1]
        claims: { differs_from: adagrad }
      sign:
        title: sign descent
        optimizer: sign
        step_size: 1 # The loss then underflows well before the last decade.
        claims: { maximises: linf, misses: [l2, l1], outlives_underflow: true }
      coordinate:
        title: coordinate descent
        optimizer: coordinate
        claims: { maximises: l1, misses: [l2, linf] }
      adam-without-eps:
        title: Adam, ε = 0
        optimizer: adam
        options: { eps: 0 }
        claims: { maximises: linf, misses: [l2, l1] }
