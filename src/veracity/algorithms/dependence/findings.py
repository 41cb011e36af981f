"""What the detector found: as a table of names, as sentences, and as weights for the claims."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from veracity.algorithms.dependence import structure
from veracity.algorithms.dependence.errors import SharedErrors
from veracity.algorithms.dependence.forest import span
from veracity.algorithms.dependence.overlap import Overlap
from veracity.algorithms.dependence.pairs import Pairs, PerPair
from veracity.algorithms.dependence.voices import Voices, join_blocs
from veracity.claims.encoding import places
from veracity.display import counted
from veracity.engine import Array, Census, Flags, PerSource

MEMORY = "dependence-links"
SHOWN = {
    "source": pl.String,
    "other": pl.String,
    "probability": pl.Float64,
    "kind": pl.String,
    "direction": pl.Float64,
    "shared_items": pl.Int64,
    "shared_errors": pl.Float64,
    "expected_errors": pl.Float64,
    "evidence": pl.String,
}
HIDDEN = {"kept": pl.Float64, "twins": pl.Boolean, "rank": pl.Float64, "other_rank": pl.Float64}
NOTABLE_LIFT = np.log(1.5)
MOST_NAMED = 5  # groups in the summary, and sources in each


@dataclass(frozen=True, eq=False)
class Dependence:
    census: Census
    links: pl.DataFrame  # one row a pair, by name; earlier fits may add sources that are absent now
    voices: Voices

    @staticmethod
    def of(census: Census, links: pl.DataFrame | None = None) -> "Dependence":
        if census.prior and not census.prior.warm and MEMORY in census.prior.memory:
            earlier = census.prior.memory[MEMORY]
            links = earlier if links is None else _one_row_a_pair(pl.concat([earlier, links]))
        links = pl.DataFrame(schema=SHOWN | HIDDEN) if links is None else links
        return Dependence(census, links, _voices(census, links))

    @property
    def memory(self) -> dict[str, pl.DataFrame]:
        return {MEMORY: self.links} if len(self.links) else {}

    @property
    def table(self) -> pl.DataFrame:
        """The likely pairs among these sources, the surest first."""
        if self.links.is_empty() and self.census.family is None:
            return pl.DataFrame(schema=SHOWN)
        source, other = _codes(self.census, self.links)
        found = self.links.filter((source >= 0) & (other >= 0), pl.col("probability") > 0.5)
        rows = pl.concat([_declared(self.census), found.select(list(SHOWN))], how="diagonal")
        order = [-pl.col("probability").round(3), pl.col("kind") != "direct", "source", "other"]
        return _one_row_a_pair(rows).sort(order)

    def notes(self, table: pl.DataFrame) -> list[str]:
        """For the summary: the groups in `table`, and how many independent sources remain."""
        if table.is_empty():
            return []
        size = self.census.n_sources
        _, group = span(size, *_codes(self.census, table))
        members = np.bincount(group)
        largest = np.argsort(-members, kind="stable")[: min(MOST_NAMED, np.sum(members > 1))]
        named = [_listed(self.census.sources.filter(group == each)) for each in largest]
        if more := np.sum(members > 1) - len(named):
            named.append(f"and {counted(int(more), 'more group')}")
        return [
            f"{size:,} sources amount to about {self.voices.count:,.0f} independent ones",
            f"sources that depend on each other: {'; '.join(named)}",
        ]


def tabulate(
    census: Census,
    overlap: Overlap,
    found: Flags,
    errors: SharedErrors,
    probability: PerPair,
    trust: PerSource,
    *,
    twins: bool = False,
) -> pl.DataFrame:
    """One row for each found pair, in which `source` is the likelier copier.

    `errors` and `probability` cover the found pairs alone.
    """
    spelled_alike = overlap.format_lift[found] > NOTABLE_LIFT
    overlap = overlap.where(found)
    if not found.any():
        return pl.DataFrame(schema=SHOWN | HIDDEN)
    pairs, rank = overlap.pairs, errors.rank(trust)
    kind, direction = structure.classify(overlap, errors, trust)
    covered_alike = overlap.coverage_lift(census.n_items) > NOTABLE_LIFT
    signs = {"coverage": covered_alike, "formatting": spelled_alike}
    evidence = [pl.when(pl.Series(seen)).then(pl.lit(sign)) for sign, seen in signs.items()]
    table = pl.DataFrame(
        {
            "source": census.sources.gather(pairs.source),
            "other": census.sources.gather(pairs.other),
            "probability": probability,
            "kind": kind,
            "direction": direction,
            "shared_items": overlap.shared.round(),
            "shared_errors": pairs.both_ways(errors.repeated).round(1),
            "expected_errors": pairs.both_ways(errors.by_chance).round(1),
            "evidence": "identical claims" if twins else "shared errors",
            "kept": errors.kept(probability),
            "twins": twins,
            "rank": rank[pairs.source],
            "other_rank": rank[pairs.other],
        },
        schema_overrides={"kind": pl.String},
    )
    table = table.with_columns(
        pl.concat_str("evidence", *evidence, separator=", ", ignore_nulls=True)
    )
    return table.filter(structure.is_copier(pairs, direction)).cast(pl.Schema(SHOWN | HIDDEN))


def _codes(census: Census, links: pl.DataFrame) -> tuple[Array, Array]:
    return places(links["source"], census.sources), places(links["other"], census.sources)


def _voices(census: Census, links: pl.DataFrame) -> Voices:
    if links.is_empty():
        return Voices.of_blocs(join_blocs(census))
    source, other = _codes(census, links)
    present = (source >= 0) & (other >= 0)
    twins = present & links["twins"].to_numpy()
    bloc = join_blocs(census, source[twins], other[twins])
    linked = present & (bloc[source] != bloc[other])
    links, source, other = links.filter(linked), source[linked], other[linked]
    pairs = Pairs.of(census.n_sources, source, other)
    kept, rank = np.empty(len(pairs)), np.zeros(census.n_sources)
    kept[pairs.find(source, other)] = kept[pairs.find(other, source)] = links["kept"]
    rank[source], rank[other] = links["rank"], links["other_rank"]
    return Voices(bloc, pairs, kept, rank)


def _declared(census: Census) -> pl.DataFrame:
    """Each member of a family beside the first, so that a large family adds few rows."""
    family = np.arange(census.n_sources) if census.family is None else census.family
    members = pl.DataFrame({"source": census.sources, "family": family})
    return members.select(
        "source",
        other=pl.first("source").over("family"),
        probability=1.0,
        kind=pl.lit("declared"),
    ).filter(pl.col("source") != pl.col("other"))


def _one_row_a_pair(links: pl.DataFrame) -> pl.DataFrame:
    ends = pl.col("source"), pl.col("other")
    pair = pl.struct(low=pl.min_horizontal(ends), high=pl.max_horizontal(ends))
    return links.filter(pair.is_first_distinct())


def _listed(names: pl.Series) -> str:
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names.head(MOST_NAMED)) + more
