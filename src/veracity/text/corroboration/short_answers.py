"""The amounts, dates and names in clauses that answer a question.

A clause comes with its page's `row`, its `object`, what that `wants`, how many pages it has in
`all`, and its `prominence`. Each function gives a row for each answer found, with its `value`.
"""

import polars as pl

from veracity.text import entities, lexicon, tokens
from veracity.text.agreement import agreeing_amounts, agreeing_names
from veracity.text.corroboration.statements import with_wording
from veracity.text.quantities import TIMES, quantities

_LATER = 0.5  # What an answer keeps of its prominence for each earlier one in its page.
_WANTS = pl.col("wants")


def amounts(clauses: pl.DataFrame) -> pl.DataFrame:
    found = quantities(clauses["clause"])
    found = _of_one_dimension(_asked_for(clauses[found["text"]].hstack(found.drop("text"))))
    found = _first_things_first(found).with_columns(item="object", weight="prominence")
    spelling, step = pl.col("spelling"), pl.col("step")
    year = pl.when(_WANTS == "year").then(spelling.str.extract("[0-9]{4}", 0))
    found = found.with_columns(
        spelling=pl.coalesce(year, spelling),
        amount=pl.coalesce(year.cast(pl.Float64) + 0.5, "amount"),
        step=pl.when(year.is_null()).then(step).otherwise(1),
    )
    found = found.with_columns(agreeing_amounts(found)).with_columns(
        fullness=(pl.col("amount") >= 1) - 2 * step, uses=pl.len().over("object", "amount")
    )
    # A date is told in full, by whoever does so, and an amount as many pages have it.
    fact = "object", "standing"
    tells = (
        pl.when(pl.col("dimension") == "date")
        .then(pl.col("fullness") == pl.max("fullness").over(fact))
        .otherwise(2 * pl.col("uses") > pl.max("uses").over(fact))
    )
    found = found.with_columns(spelling=pl.when(tells).then(spelling))
    return with_wording(found, "value", *fact, of="spelling")


def _asked_for(found: pl.DataFrame) -> pl.DataFrame:
    questions = found["object"].unique()
    in_question = quantities(questions)
    in_question = in_question.select("amount", object=questions.gather(in_question["text"]))
    found = found.join(in_question, on=["object", "amount"], how="anti", maintain_order="left")
    # Who asks for the dead is not told the injured.
    fate = tokens.fold(pl.col("object")).str.extract(lexicon.FATE).replace(lexicon.FATES)
    noun = pl.col("noun")
    other_fate = noun.is_in([*lexicon.FATES.values()]) & (noun != fate)
    # Of "from 4% to 5%", the first is past.
    is_past = (noun == "from") & (pl.len().over("row", "dimension") > 1) & (_WANTS != "date")
    return found.filter(~(other_fate | is_past).fill_null(False))


def _of_one_dimension(found: pl.DataFrame) -> pl.DataFrame:
    """The amounts of the dimension that fits each question and that most of its pages use."""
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
    return found.join(chosen, on=["object", "dimension"], how="semi", maintain_order="left")


def names(clauses: pl.DataFrame) -> pl.DataFrame:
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


def _in_lower_case(clauses: pl.DataFrame, found: pl.DataFrame) -> pl.DataFrame:
    """Where pages with no name have the names that others capitalise."""
    rest = clauses.join(found, on="row", how="anti", maintain_order="left")
    words = tokens.matches(rest["clause"], r"\w+")
    known = found.group_by("object", term=pl.col("spelling").str.to_lowercase()).agg(
        pl.col("spelling").max()
    )
    said = rest[words["text"]].with_columns(words["term"])
    return said.join(known, on=["object", "term"], maintain_order="left").drop("term")


def _first_things_first(found: pl.DataFrame) -> pl.DataFrame:
    return found.with_columns(pl.col("prominence") * _LATER ** pl.int_range(pl.len()).over("row"))
