"""Typed values: infer an attribute's type, read its spellings and compare them."""

from veracity.values.amounts import parse_numbers
from veracity.values.conventions import Conventions, settle
from veracity.values.inference import infer
from veracity.values.moments import parse_moments
from veracity.values.parsing import parse
from veracity.values.sets import is_run_together, members
from veracity.values.similarity import similarity
from veracity.values.types import Typing, ValueType, check_date_order

__all__ = [
    "Conventions",
    "Typing",
    "ValueType",
    "check_date_order",
    "infer",
    "is_run_together",
    "members",
    "parse",
    "parse_moments",
    "parse_numbers",
    "settle",
    "similarity",
]
