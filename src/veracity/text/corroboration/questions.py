"""What kind of answer a question wants, by its wording."""

import polars as pl

from veracity.text import tokens

# The first pattern that fits decides.
_KINDS = {
    "yes or no": r"^(?:is|are|was|were|do|does|did|has|have|can|could|will|should|may)\b|吗\W*$",
    "count": r"\bhow many\b|\bnumber of\b|\bpopulation\b|\btoll\b|多少[人个]",
    "statement": r"^why\b|^how (?:do|does|did|can|should|to)\b|\bwhat (?:happened|helps|cause[sd])"
    r"|^what\b.* (?:way|reason|cause|difference|meaning|purpose|effect)s?\b",
    "clock": r"\bwhat time\b|几点",
    "year": r"\b(?:what|which) year\b|哪一?年",
    "date": r"^when\b|\b(?:what|which) (?:date|day)\b|\bdate of\b|什么时候",
    "name": r"^(?:who|whom|where)\b|\bcapital of\b",
    "amount": r"\bhow (?:much|tall|high|long|far|old|deep|big|large|fast|heavy|wide|hot|cold)\b"
    r"|\b(?:height|elevation|length|depth|distance|weight|speed|temperature|price|cost|dose"
    r"|percentage)\b|多[少高长远大重]",
    "subject": r"^what (?:should|can|could|do|does|did|would|will)\b|\b(?:for|about|like)\W*$",
    "thing": r"^(?:\w+ )?(?:what|which)\b",
}


def wanted(question: pl.Expr) -> pl.Expr:
    """One of `_KINDS`, and "subject" too for a bare one such as "Everest"."""
    asked = tokens.fold(question)
    choice = pl.coalesce(
        pl.when(asked.str.contains(pattern)).then(pl.lit(kind)) for kind, pattern in _KINDS.items()
    )
    # "Is it A or B?" wants one of the two.
    chooses = (choice == "yes or no") & asked.str.contains(r" or (?:[^n]|n[^o])")
    return pl.when(chooses).then(pl.lit("statement")).otherwise(choice).fill_null("subject")
