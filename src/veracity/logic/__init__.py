"""What users know that their sources do not: rules, conflicts in time, and arguments."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from veracity.logic.argumentation.debate import Debate, argue
    from veracity.logic.rules.correction import Correction, correct
    from veracity.logic.temporal.conflicts import conflicts

__all__ = ["Correction", "Debate", "argue", "conflicts", "correct"]

_HOMES = {
    **dict.fromkeys(["Correction", "correct"], "rules.correction"),
    **dict.fromkeys(["Debate", "argue"], "argumentation.debate"),
    "conflicts": "temporal.conflicts",
}


def __getattr__(name: str) -> Any:
    """Each job is imported when it is first used, as only the rules need SciPy."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
