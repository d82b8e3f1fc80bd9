"""Models whose margins are not linear in their parameters θ. JAX gives their derivatives."""
