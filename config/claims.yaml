# The checks of the proof. docs/proof.md describes every key.
claims:
  losses: [logistic, exponential] # Besides each dataset's own.
  steps: 1e4 # How many steps are checked one by one, on small data.
  random_datasets: 300 # For genericity.
  seed: 0
