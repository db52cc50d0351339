"""Robust estimation as a game: one trainer, made of a score, a discriminator and a generator.

`game`, `scores`, `recipes`, `start`, `radius` and `history` do not load torch; the rest do.
"""
