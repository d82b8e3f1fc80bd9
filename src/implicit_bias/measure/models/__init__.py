"""Curves and claims for models."""
