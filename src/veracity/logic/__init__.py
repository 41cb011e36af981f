"""What users know that their sources do not: rules, conflicts in time, and arguments."""

from veracity.logic.argumentation.debate import Debate, argue
from veracity.logic.rules.correction import Correction, correct
from veracity.logic.temporal.conflicts import conflicts

__all__ = ["Correction", "Debate", "argue", "conflicts", "correct"]
