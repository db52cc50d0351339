"""Clean laws, the outliers of Huber's model, the adversaries of the strong model."""

from robustviz.contamination.scenario import Scenario

__all__ = ["Scenario"]
