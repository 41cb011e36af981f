"""`fuse --rules`: the linear program of `veracity.logic`, around any method."""

from veracity.fusion.rules.fitting import Rules

__all__ = ["Rules"]
