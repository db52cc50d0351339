"""Experiments and applications built on the estimators."""
