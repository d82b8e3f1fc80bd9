"""What is asked: typed settings, the catalogue of names, and what applies to a run. No NumPy."""
