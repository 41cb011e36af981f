"""Trust in a network, and where a rumour began."""

from veracity.graph.notes import GraphNote
from veracity.graph.prediction.predicting import predict_trust
from veracity.graph.ranking.ranking import trust
from veracity.graph.spread.tracing import origin

__all__ = ["GraphNote", "origin", "predict_trust", "trust"]
