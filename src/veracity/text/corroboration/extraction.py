"""Pick the candidate answers to a question out of pages: amounts, names or whole statements."""

import polars as pl

from veracity.text import entities, lexicon, negation, sides, tokens
from veracity.text.agreement import agreeing_amounts, agreeing_names
from veracity.text.corroboration.questions import wanted
from veracity.text.corroboration.statements import (
    Matching,
    cut,
    short_passages,
    sort_into_facts,
    with_wording,
)
from veracity.text.quantities import TIMES, quantities

_CLAUSE_END = r",\s|;|\s(?:and|but|while|whereas)\s|[，；]"
_BASE_PROMINENCE, _LATER = 0.25, 0.5
_WANTS = pl.col("wants")


def extract_answers(pages: pl.DataFrame, matching: Matching) -> pl.DataFrame:
    """Passages with a `value` and its `prominence` in the page. The question decides their kind."""
    columns = [*pages.drop("text").columns, "passage", "value", "prominence"]
    questions = pages.group_by("object").len("all").with_columns(wants=wanted(pl.col("object")))
    asked = pages.join(questions, on="object", maintain_order="left")
    clauses = _asserted_clauses(asked.filter(~_WANTS.is_in(["yes or no", "statement"])))
    amounts = _amounts(clauses)
    names = _names(clauses.join(amounts, on="object", how="anti", maintain_order="left"))
    found = pl.concat([part.select(columns) for part in (amounts, names)])
    rest = asked.join(found, on="object", how="anti", maintain_order="left")
    parts = [found]
    for (is_closed,), part in rest.group_by(_WANTS == "yes or no"):
        worded = _yes_or_no(part) if is_closed else _statements(part, matching)
        parts.append(worded.with_columns(prominence=_closeness(worded, "passage")))
    return pl.concat([part.select(columns) for part in parts]).sort("row", maintain_order=True)


def _asserted_clauses(pages: pl.DataFrame) -> pl.DataFrame:
    sentences = cut(pages, tokens.sentences(pages["text"]))
    whole_dates = sentences["passage"].str.replace_all(r"( [0-9]{1,2}\w*,) ([0-9]{4})\b", "$1\0$2")
    pieces = tokens.matches(whole_dates.str.replace_all(_CLAUSE_END, "\n"), r"[^\n]*\w[^\n]*")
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


def _amounts(clauses: pl.DataFrame) -> pl.DataFrame:
    """The amounts or dates of the one dimension that best fits each question."""
    found = quantities(clauses["clause"])
    found = clauses[found["text"]].hstack(found.drop("text"))
    questions = clauses["object"].unique()
    in_question = quantities(questions)
    in_question = in_question.select("amount", object=questions.gather(in_question["text"]))
    found = found.join(in_question, on=["object", "amount"], how="anti", maintain_order="left")
    # Who asks for the dead is not told the injured.
    fate = tokens.fold(pl.col("object")).str.extract(lexicon.FATE).replace(lexicon.FATES)
    noun = pl.col("noun")
    other_fate = noun.is_in([*lexicon.FATES.values()]) & (noun != fate)
    # Of "from 4% to 5%", the first is past.
    is_past = (noun == "from") & (pl.len().over("row", "dimension") > 1) & (_WANTS != "date")
    found = found.filter(~(other_fate | is_past).fill_null(False))

    dimension, share = pl.col("dimension"), pl.col("pages") / pl.col("all")
    has_unit = ~dimension.is_in(["count", *TIMES])
    fitting = {
        "year": dimension == "date",
        "date": dimension.is_in(TIMES) & ((dimension == "date") | (share > 0.5)),
        "clock": dimension == "clock",
        "count": (dimension == "count") | (has_unit & (share > 0.5)),
        "amount": ~dimension.is_in(TIMES),
        "thing": has_unit & (share > 0.5),
        "subject": has_unit & (share > 0.75),
    }
    chosen = (
        found.group_by("object", "wants", "all", "dimension")
        .agg(pages=pl.col("row").n_unique())
        .filter(pl.any_horizontal((kind == _WANTS) & fits for kind, fits in fitting.items()))
        .sort("pages", has_unit, "dimension", descending=True)
        .unique("object", keep="first")
    )
    found = found.join(chosen, on=["object", "dimension"], how="semi", maintain_order="left")
    found = _first_things_first(found).with_columns(item="object", weight="prominence")
    spelling, step = pl.col("spelling"), pl.col("step")
    year = pl.when(_WANTS == "year").then(spelling.str.extract("[0-9]{4}", 0))
    found = found.with_columns(
        pl.coalesce(year, spelling).alias("spelling"),
        pl.coalesce(year.cast(pl.Float64) + 0.5, "amount").alias("amount"),
        pl.when(year.is_null()).then(step).otherwise(1).alias("step"),
    )
    found = found.with_columns(agreeing_amounts(found))
    # A date is told in full, by whoever does so, and an amount as many pages have it.
    fact = "object", "standing"
    found = found.with_columns(
        fullness=(pl.col("amount") >= 1) - 2 * step, uses=pl.len().over("object", "amount")
    )
    tells = (
        pl.when(dimension == "date")
        .then(pl.col("fullness") == pl.max("fullness").over(fact))
        .otherwise(2 * pl.col("uses") > pl.max("uses").over(fact))
    )
    found = found.with_columns(spelling=pl.when(tells).then(spelling))
    return with_wording(found, "value", "object", "standing", of="spelling")


def _names(clauses: pl.DataFrame) -> pl.DataFrame:
    """The names that a question does not hold itself, if enough of its pages give one."""
    clauses = clauses.filter(_WANTS.is_in(["name", "thing"]))
    found = entities.names(clauses["clause"])
    found = clauses[found["text"]].hstack(found.drop("text"))
    said, asked = (
        tokens.fold(pl.col(name)).str.extract_all(r"\w+") for name in ("spelling", "object")
    )
    found = found.filter(said.list.set_difference(asked).list.len() > 0)
    found = _first_things_first(pl.concat([found, _in_lower_case(clauses, found)]))
    found = found.with_columns(agreeing_names(found.with_columns(item="object")))
    pages = pl.col("row").n_unique()
    found = found.with_columns(is_usual=2 * pages.over("object", "standing") > pl.col("all"))
    # "What" may ask for anything, so there most pages must also give one and the same name.
    found = found.filter(
        2 * pages.over("object") >= pl.col("all"),
        (_WANTS == "name") | pl.col("is_usual").any().over("object"),
    )
    return with_wording(found, "value", "object", "standing", of="spelling")


def _in_lower_case(clauses: pl.DataFrame, names: pl.DataFrame) -> pl.DataFrame:
    """Where pages with no name have the names that others capitalise."""
    rest = clauses.join(names, on="row", how="anti", maintain_order="left")
    words = tokens.matches(rest["clause"], r"\w+")
    known = names.group_by("object", term=pl.col("spelling").str.to_lowercase()).agg(
        pl.col("spelling").max()
    )
    said = rest[words["text"]].with_columns(words["term"])
    return said.join(known, on=["object", "term"], maintain_order="left").drop("term")


def _first_things_first(found: pl.DataFrame) -> pl.DataFrame:
    return found.with_columns(pl.col("prominence") * _LATER ** pl.int_range(pl.len()).over("row"))


def _statements(pages: pl.DataFrame, matching: Matching) -> pl.DataFrame:
    facts = sort_into_facts(short_passages(pages), matching, within="object")
    return with_wording(facts, "value", "object", "topic", "denies", "figure")


def _yes_or_no(pages: pl.DataFrame) -> pl.DataFrame:
    """However they are worded, the answers to such a question are two."""
    passages = short_passages(pages)
    sided = passages.with_columns(no=sides.says_no(passages["passage"], passages["object"]))
    return with_wording(sided.drop_nulls("no"), "value", "object", "no")
