"""Poisoned training data: attacks, SEVER beside its baselines, and robust gradient descent."""
