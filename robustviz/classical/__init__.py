"""The estimators that came before filters and GANs, as plain functions of a float matrix."""
