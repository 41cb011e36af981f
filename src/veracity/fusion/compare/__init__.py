"""Run many methods on the same claims: which is most often right, and where they disagree."""

from veracity.fusion.compare.comparing import compare

__all__ = ["compare"]
