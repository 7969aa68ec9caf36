"""Compute estimates, paired tests and a recommendation from a run's scores."""
