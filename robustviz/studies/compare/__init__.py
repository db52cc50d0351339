"""Estimators side by side: sweeps, the search for attacks, and the published tables."""
