"""Pick the candidate answers to a question out of pages: amounts, names or whole statements."""

import polars as pl

from veracity.text import negation, sides, tokens
from veracity.text.corroboration import short_answers
from veracity.text.corroboration.questions import wanted
from veracity.text.corroboration.statements import (
    Matching,
    cut,
    short_passages,
    sort_into_facts,
    with_wording,
)

_CLAUSE_END = r",\s|;|\s(?:and|but|while|whereas)\s|[，；]"
_BASE_PROMINENCE = 0.25
_WANTS = pl.col("wants")


def extract_answers(pages: pl.DataFrame, matching: Matching) -> pl.DataFrame:
    """Passages with a `value` and its `prominence` in the page. The question decides their kind."""
    columns = [*pages.drop("text").columns, "passage", "value", "prominence"]
    questions = pages.group_by("object").len("all").with_columns(wants=wanted(pl.col("object")))
    asked = pages.join(questions, on="object", maintain_order="left")
    clauses = _asserted_clauses(asked.filter(~_WANTS.is_in(["yes or no", "statement"])))
    amounts = short_answers.amounts(clauses)
    parts = [amounts, short_answers.names(_unanswered(clauses, [amounts]))]
    if len(closed := asked.filter(_WANTS == "yes or no")):
        parts.append(_yes_or_no(closed))
    if len(rest := _unanswered(asked, parts)):
        parts.append(_statements(rest, matching))
    return pl.concat([part.select(columns) for part in parts]).sort("row", maintain_order=True)


def _unanswered(rows: pl.DataFrame, answers: list[pl.DataFrame]) -> pl.DataFrame:
    answered = pl.concat([part.select("object") for part in answers])
    return rows.join(answered, on="object", how="anti", maintain_order="left")


def _asserted_clauses(pages: pl.DataFrame) -> pl.DataFrame:
    sentences = cut(pages, tokens.sentences(pages["text"]))
    whole_dates = sentences["passage"].str.replace_all(r"( [0-9]{1,2}\w*,) ([0-9]{4})\b", "$1\0$2")
    pieces = tokens.lines(whole_dates.str.replace_all(_CLAUSE_END, "\n"))
    clauses = sentences[pieces["text"]].with_columns(
        clause=pieces["term"].str.replace_all("\0", " ", literal=True)
    )
    negated = pl.col("negated")
    clauses = clauses.with_columns(
        prominence=_closeness(clauses, "clause"), negated=negation.negates(pl.col("clause"))
    )
    # Under a bare subject, a denial shows that the texts dispute a statement and not a figure.
    return clauses.filter(~negated, ~(negated.any().over("object") & (_WANTS == "subject")))


def _closeness(passages: pl.DataFrame, column: str) -> pl.Series:
    """Grows with the share of its question's terms that a text repeats."""
    questions = passages["object"].unique()
    asked = tokens.terms(questions).unique().with_columns(share=1 / pl.len().over("text"))
    asked = asked.select("term", "share", object=questions.gather(asked["text"]))
    said = tokens.terms(passages[column]).unique()
    hits = said.with_columns(passages["object"].gather(said["text"])).join(
        asked, on=["object", "term"]
    )
    shares = hits.group_by("text").agg(share=pl.len() * pl.col("share").first())
    closeness = pl.zeros(len(passages), eager=True).scatter(shares["text"], shares["share"])
    return closeness + _BASE_PROMINENCE


def _statements(pages: pl.DataFrame, matching: Matching) -> pl.DataFrame:
    facts = sort_into_facts(short_passages(pages), matching, within="object")
    facts = facts.with_columns(prominence=_closeness(facts, "passage"))
    return with_wording(facts, "value", "object", "topic", "denies", "figure")


def _yes_or_no(pages: pl.DataFrame) -> pl.DataFrame:
    """However they are worded, the answers to such a question are two."""
    passages = short_passages(pages)
    sided = passages.with_columns(
        no=sides.says_no(passages["passage"], passages["object"]),
        prominence=_closeness(passages, "passage"),
    )
    return with_wording(sided.drop_nulls("no"), "value", "object", "no")
