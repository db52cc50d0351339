"""SEVER (Diakonikolas, Kamath, Kane, Li, Steinhardt and Stewart 2019) around a linear model."""

from robustviz.estimators.sever.estimator import Sever

__all__ = ["Sever"]
