"""Which data may enter a decision: provenance trust, policies, and the quality of documents."""

from veracity.provenance.documents.scoring import Assessment, assess
from veracity.provenance.paths import path_similarity
from veracity.provenance.policies.releasing import Release, release
from veracity.provenance.policies.screening import screen
from veracity.provenance.trust import Trace, trace

__all__ = [
    "Assessment",
    "Release",
    "Trace",
    "assess",
    "path_similarity",
    "release",
    "screen",
    "trace",
]
