"""Community and health questions: several linked true answers, from many occasional answerers."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from veracity.engine import (
    Claims,
    Iterative,
    PerFact,
    Shard,
    State,
    Stats,
    Verdict,
    divide,
    setting,
)
from veracity.result.fitted.spelling import choose_spellings, spelled
from veracity.text import lexicon, negation, tokens
from veracity.text.clustering import answer_terms
from veracity.text.corroboration.statements import (
    Matching,
    copy_discount,
    cut,
    sort_into_facts,
    with_copies,
    with_wording,
)
from veracity.text.neighbours import paired_dots, similarities
from veracity.text.vectors import kept_apart, tfidf

_LONGEST_LIST = 120  # characters; a longer sentence is prose, and stays whole
_ADVISING = "use|try|take|get|drink|eat|keep|apply|put|rest|see|go"
_THING = r"[\w'-]+(?: [\w'-]+){0,2}"
_WARNINGS = (
    r"(?i)^(?P<lead>(?:avoid|no|stay away from|(?:don['’]?t|do not|never) \w+) )"
    rf"(?P<things>{_THING}(?:, {_THING})*,? (?:and|n?or) {_THING})[.!]?$"
)
_LINKED = 0.2
_BESIDE_THE_BEST = 0.25


def community_passages(answers: pl.DataFrame, matching: Matching) -> pl.DataFrame:
    """An item for each question, and a fact for each separate point that its answers make."""
    sentences = cut(answers, tokens.sentences(answers["text"]))
    passage = pl.col("passage")
    is_short = passage.str.len_chars() <= _LONGEST_LIST
    sentences = _spell_out_warnings(sentences)
    clauses = _split(sentences, is_short, r",\s|;|\sbut\s|[，；]")
    # "Not A or B" denies both, so it is not cut.
    points = _split(clauses, is_short & ~negation.negates(passage), r"\s(?:and|or|plus)\s|、")
    points = points.with_columns(passage.str.replace(r"^(?:and|or) ", "").str.strip_chars(" .!。"))
    said = tokens.terms(points.select(negation.affirmed(passage)).to_series())
    filler = tokens.terms(pl.Series(list(lexicon.ADVICE)))
    points = points[said.join(filler, on="term", how="anti")["text"].unique().sort()]
    points = points.filter(~passage.str.contains(r"[?？]$"))
    facts = sort_into_facts(points, matching, within="object", ignore=lexicon.ADVICE)
    facts = with_wording(facts, "value", "topic", "denies", "figure")
    return with_copies(facts).with_columns(weight=copy_discount())


def _spell_out_warnings(sentences: pl.DataFrame) -> pl.DataFrame:
    """ "Avoid A, B or C" warns of each, and "Avoid A and use B" only of A."""
    passage = pl.col("passage").str.replace_all(rf",? and ({_ADVISING}) ", "; $1 ")
    parts = passage.str.extract_groups(_WARNINGS).struct
    lead, things = parts.field("lead"), parts.field("things")
    each = lead + things.str.replace_all(r",? (?:and|n?or) |, ", "\n").str.split("\n").list.join(
        "\n" + lead
    )
    return sentences.with_columns(passage=pl.coalesce(each, passage))


def _split(passages: pl.DataFrame, where: pl.Expr, at: str) -> pl.DataFrame:
    passage = pl.col("passage")
    broken = passages.select(
        pl.when(where).then(passage.str.replace_all(at, "\n")).otherwise(passage)
    )
    return cut(passages, tokens.matches(broken.to_series(), r"\S[^\n]*"))


@dataclass(frozen=True, kw_only=True)
class LinkedTruths(Iterative):
    """Several answers may be true, and similar ones support each other.

    A fact's own support is σ = Σ −ln(1 − trust) over its sources. Similar facts on its side add
    `influence` × similarity × their σ, which gives σ₊; those that deny it give σ₋ likewise, in
    full. Its belief is (1 − exp(−σ₊)) · σ₊ / (σ₊ + σ₋). A source's trust is the mean belief that
    its facts would have without it, shrunk to `initial_trust` by `pseudo_claims`, since most
    sources answer once or twice.

    A reconstruction: Gao et al.'s tutorial names the difficulties but gives no model.
    """

    name = "linked-truths"

    influence: float = setting(0.5, least=0, most=1)
    initial_trust: float = setting(0.4, above=0, below=1)
    pseudo_claims: float = setting(3.0, above=0)
    tol: float = setting(1e-4, least=0)

    def prepare(self, claims: Claims) -> Claims:
        return claims.map(_link).recounted()

    def start(self, claims: Claims) -> State:
        census = claims.census
        trust = np.full(census.n_sources, self.initial_trust)
        return State(trust=trust, n_claims=census.claims_per_source)

    def step(self, shard: Shard, state: State) -> Stats:
        support, against = self._support(shard, state)
        own = shard.by_source.of_claims(-np.log1p(-state.trust))
        own = own if shard.weight is None else own * shard.weight
        without = _belief(np.maximum(support[shard.fact] - own, 0), against[shard.fact])
        return Stats(belief=shard.by_source.sum_claims(without))

    def update(self, state: State, total: Stats) -> State:
        earned = total.belief + self.pseudo_claims * self.initial_trust
        return state.replace(trust=earned / (state.n_claims + self.pseudo_claims))

    def judge(self, shard: Shard, state: State) -> Verdict:
        support, against = self._support(shard, state)
        belief = _belief(support, against)
        notable = support >= _BESIDE_THE_BEST * shard.spread(shard.item_max(support))
        chosen = (belief > 0.5) & notable
        chosen[shard.argmax(belief)] = True
        return Verdict(shard, belief, chosen=chosen)

    def _support(self, shard: Shard, state: State) -> tuple[PerFact, PerFact]:
        own = shard.sum_into_facts(-np.log1p(-state.trust))
        return own + self.influence * (shard.kept["allies"] @ own), shard.kept["rivals"] @ own


def _belief(support: PerFact, against: PerFact) -> PerFact:
    return -np.expm1(-support) * divide(support, support + against)


def _link(shard: Shard) -> Shard:
    """Link the similar facts of each item, and give each of a source's answers its whole vote."""
    facts = spelled(shard, choose_spellings(shard)).to_frame("text")
    said = facts.select(negation.affirmed(pl.col("text"))).to_series()
    questions = shard.names.objects.gather(shard.object[shard.item])
    vectors = tfidf(answer_terms(said, questions, lexicon.ADVICE), shard.n_facts)
    links = similarities(kept_apart(vectors, questions), _LINKED).tocoo()
    figures = said.str.extract(r"([0-9][0-9.,]*)").fill_null("")
    figure = np.where(figures == "", 0, figures.rank("dense"))
    left, right = links.coords
    rival_figures = (figure[left] != figure[right]) & (figure[left] * figure[right] > 0)
    poles = negation.poles(facts["text"])
    places = poles["text"], poles["pair"].rank("dense")
    leaning = sparse.csr_array((poles["pole"], places), (shard.n_facts, len(poles) + 1), float)
    no = negation.is_negated(facts["text"]).to_numpy()
    opposed = (no[left] != no[right]) ^ (paired_dots(leaning, left, leaning, right) < 0)
    allies, rivals = (
        sparse.csr_array((links.data * kept, links.coords), links.shape)
        for kept in (~opposed & ~rival_figures, opposed)
    )
    whole = shard if shard.share is None else shard.reweighed(1 / shard.share)
    return whole.keep(allies=allies, rivals=rivals)
