"""Which side a text takes: by the clauses that speak to the matter, and not by its side remarks."""

import polars as pl

from veracity.text import lexicon, negation, tokens

_SHARED = 0.2  # A term is the matter at hand if this share of the main clauses has it.


def in_topics(texts: pl.Series, topics: pl.Series) -> pl.DataFrame:
    """For each text: whether it is `negated`, and whether it `denies` what its topic says.

    A topic says what its texts most often do, less their negations. So "the road is not closed"
    and "the road is open" are on one side, and "the road is closed" is on the other.
    """
    table = pl.DataFrame({"topic": topics, "whole": texts})
    distinct = table.unique().with_row_index("text")
    said = _without_remarks(distinct)
    poles = negation.poles(said)
    poles = poles.with_columns(distinct["topic"].gather(poles["text"]))
    usual = pl.when(pl.col("pole").sum().over("topic", "pair") < 0).then(-1).otherwise(1)
    turns = poles.filter(pl.col("pole") != usual)["text"].value_counts()
    turned = turns.filter(pl.col("count") % 2 == 1)["text"]
    sides = distinct.with_columns(negated=negation.is_negated(said)).with_columns(
        denies=pl.col("negated") ^ pl.col("text").is_in(turned.implode())
    )
    return table.join(sides, on=["topic", "whole"], maintain_order="left")["negated", "denies"]


def says_no(answers: pl.Series, questions: pl.Series) -> pl.Series:
    """Whether each answer to a yes-or-no question is no; null where it is neither."""
    # Whoever asks if a thing may be eaten is told whether it is safe.
    questions = tokens.bodies(questions).str.replace(lexicon.ASKS_LEAVE, "safe $0")
    clause = pl.col("clause")
    clauses = _clauses(answers)
    asked = _terms(questions)
    shared = _clause_terms(clauses).join(asked, on=["text", "term"]).group_by("at").len("shared")
    best = (
        clauses.join(shared, on="at", how="left")
        .filter(pl.col("shared").is_not_null() | negation.is_bare(clause))
        .sort("shared", "at", descending=[True, False], nulls_last=True)
        .unique("text", keep="first")
    )
    said = pl.Series([None] * len(answers), dtype=pl.String).scatter(best["text"], best["clause"])
    both = negation.poles(said).join(negation.poles(questions), on=["text", "pair"])
    turned = both.filter(pl.col("pole") != pl.col("pole_right"))["text"]
    opening = pl.col("answer")
    verdict = (
        pl.when(opening.str.contains(rf"{negation.OPENING_NO}|^\W*(?:{lexicon.REFUSAL})"))
        .then(True)
        .when(opening.str.contains(rf"^\W*(?:{lexicon.YES})"))
        .then(False)
        .when(~tokens.body(clause).str.contains(rf"{lexicon.UNSURE}|[?？]$"))
        .then(pl.int_range(pl.len()).is_in(turned.implode()) ^ negation.is_negated(said))
    )
    return (
        pl.DataFrame({"answer": tokens.bodies(answers), "clause": said}).select(verdict).to_series()
    )


def _without_remarks(texts: pl.DataFrame) -> pl.Series:
    """Each text's main clause, with the clauses that go on about its topic or pass a verdict.

    The main clause is the one whose terms are the commonest in the other texts of the topic.
    """
    clauses = _clauses(texts["whole"])
    terms = _clause_terms(clauses)
    terms = terms.with_columns(texts["topic"].gather(terms["text"]))
    terms = terms.with_columns(term=pl.format("{} {}", "topic", "term"))
    users = terms.unique(["text", "term"]).group_by("term").agg(others=pl.len() - 1)
    main = (
        terms.join(users, on="term")
        .group_by("text", "at")
        .agg(pl.col("others").sum())
        .sort("others", "at", descending=[True, False])
        .unique("text", keep="first")
    )
    in_main = terms.join(main, on="at", how="semi")
    sizes = texts["topic"].value_counts()
    shared = in_main.group_by("topic", "term").len().join(sizes, on="topic")
    shared = shared.filter(pl.col("len") >= _SHARED * pl.col("count"))
    fresh = terms.join(in_main, on=["text", "term"], how="anti")
    to_the_point = pl.concat(
        [terms.join(fresh, on="at", how="anti"), fresh.join(shared, on="term", how="semi")]
    )
    is_kept = pl.col("at").is_in(to_the_point["at"].implode())
    remarks = clauses.filter(~is_kept).filter(~negation.is_verdict(pl.col("clause")))
    kept = clauses.join(remarks, on="at", how="anti", maintain_order="left")
    said = kept.group_by("text").agg(pl.col("clause").str.join(" "))
    return texts["whole"].clone().scatter(said["text"], said["clause"])


def _clauses(texts: pl.Series) -> pl.DataFrame:
    return tokens.clauses(texts).rename({"term": "clause"}).with_row_index("at")


def _clause_terms(clauses: pl.DataFrame) -> pl.DataFrame:
    terms = _terms(clauses["clause"]).rename({"text": "at"})
    return terms.with_columns(clauses["text"].gather(terms["at"]))


def _terms(texts: pl.Series) -> pl.DataFrame:
    said = negation.affirmed(pl.lit(texts)).str.replace_all(lexicon.SPOKESMEN, "")
    return tokens.terms(pl.select(said).to_series()).unique()
