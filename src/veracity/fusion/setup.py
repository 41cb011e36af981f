"""All that `fuse` is told apart from the claims, and how a result keeps it for `update`."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

import polars as pl

from veracity.algorithms.registry import create
from veracity.claims.types import Hints
from veracity.engine import Method
from veracity.errors import InputError
from veracity.fusion import inputs
from veracity.fusion.prior import KEPT, Earlier, open_prior, read_prior
from veracity.read import Layout, Reading, read_table
from veracity.read.layout import Table
from veracity.result.outcome import Outcome

_SETTING, _PRIOR = "setting-", "prior-"


@dataclass(frozen=True, kw_only=True, eq=False)
class Setup:
    method: Method
    layout: Layout
    hints: Hints
    strategies: Mapping[str, str] = field(default_factory=dict)
    gold: pl.DataFrame | None = None
    families: Table | None = None
    hierarchy: pl.DataFrame | None = None
    prior: Earlier | None = None
    rules: Any = None
    rule_votes: str = "conserve"
    times: pl.DataFrame | None = None  # a sample, as written

    @staticmethod
    def given(
        method: Method,
        layout: Layout,
        *,
        type: Any,
        levels: Any,
        dates: str | None,
        decimal: str | None,
        families: Any,
        hierarchy: Any,
        prior: Any = None,
    ) -> "Setup":
        """From the keywords of `fuse`. Gold comes later, as it may use the claims' headers."""
        earlier = open_prior(prior)
        hints = Hints(
            types=inputs.read_types(type),
            levels=inputs.read_levels(levels),
            dates=dates,
            decimal=decimal,
            gaps=layout.wide,
            earlier={a.name: a for a in earlier.attributes} if isinstance(earlier, Outcome) else {},
            takes=method.takes,
        )
        return Setup(
            method=method,
            layout=layout,
            hints=hints,
            families=None if families is None else inputs.read_families(families),
            hierarchy=None if hierarchy is None else inputs.read_hierarchy(hierarchy),
            prior=None if earlier is None else read_prior(earlier, method.name),
        )

    def stored_in(self, outcome: Outcome, reading: Reading) -> Outcome:
        """The outcome with this setup, and with what the input held beside its claims."""
        tables: dict[str, Any] = {
            "gold": self.gold,
            "gold-inside": reading.gold,
            "families": self.families and self.families.frame,
            "hierarchy": self.hierarchy,
            "times": self.times,
        }
        if self.prior:
            tables["prior"] = self.prior.record
            tables |= {_PRIOR + name: table for name, table in self.prior.memory.items()}
        try:
            method = _describe(self.method, tables)
        except InputError:  # a setting that is no table, or a pipe that cannot be read again
            return outcome
        layout = asdict(self.layout)
        if layout["abstain"] is None:  # an update may be too small to show it again
            layout["abstain"] = next(filter(reading.abstains.get, reading.abstains), None)
        options = {
            "method": method,
            "layout": {k: _plain(v) for k, v in layout.items()},
            "types": {name: str(kind) for name, kind in self.hints.types.items()},
            "levels": {name: list(levels) for name, levels in self.hints.levels.items()},
            "dates": self.hints.dates,
            "decimal": self.hints.decimal,
            "implied": reading.types,
            "order": reading.order,
            "records": reading.records,
            "roles": reading.table.columns,
            "tables": list(outcome.tables),
        }
        kept = {KEPT + name: table for name, table in tables.items() if table is not None}
        about = replace(outcome.about, options=options)
        return replace(outcome, about=about, memory={**outcome.memory, **kept})

    @staticmethod
    def recall(outcome: Outcome) -> "Setup":
        options, kept = outcome.about.options, _under(KEPT, outcome.memory)
        if not options or set(outcome.tables) - set(options["tables"]):
            raise InputError(
                "this result cannot be updated, as it was not made from claims and settings that "
                "it could keep. Make it again from all of its input."
            )
        method, layout = _rebuild(options["method"], kept), Layout(**options["layout"])
        prior = Earlier(kept["prior"], _under(_PRIOR, kept)) if "prior" in kept else None
        hints = Hints(
            types=inputs.read_types(options["types"]),
            levels=options["levels"],
            dates=options["dates"],
            decimal=options["decimal"],
            gaps=layout.wide,
            earlier={a.name: a for a in outcome.attributes} if prior and prior.memory else {},
            takes=method.takes,
        )
        text, votes = outcome.memory["rules"].row(0) if "rules" in outcome.memory else ("", "")
        return Setup(
            method=method,
            layout=layout,
            hints=hints,
            strategies=outcome.about.strategies,
            gold=_named(kept.get("gold"), outcome),
            families=Table(kept["families"], "the families") if "families" in kept else None,
            hierarchy=kept.get("hierarchy"),
            prior=prior,
            rules=text + "\n" if votes else None,
            rule_votes=votes,
            times=kept.get("times"),
        )


def recall_reading(outcome: Outcome) -> Reading:
    """How the claims were read, without their rows."""
    about, options = outcome.about, outcome.about.options
    return Reading(
        pl.DataFrame(schema=options["roles"]),
        about.origin,
        about.columns,
        gold=outcome.memory.get(KEPT + "gold-inside"),
        types=options["implied"],
        fields=about.fields,
        order=options["order"],
        records=options["records"],
    )


def _named(gold: pl.DataFrame | None, outcome: Outcome) -> pl.DataFrame | None:
    """With the attribute spelled out, since new claims may bring a second one."""
    if gold is None or "attribute" in gold or "attribute" not in outcome.keys:
        return gold
    return gold.with_columns(attribute=pl.lit(outcome.attributes[0].name))


def _describe(method: Method, tables: dict[str, Any]) -> dict[str, Any]:
    """The method as JSON. A setting that holds a table or its path goes into `tables`."""
    settings = {}
    for each in fields(method):
        value = getattr(method, each.name)
        if isinstance(value, Method):
            settings[each.name] = _describe(value, tables)
        elif each.type is Any and each.default is None and value is not None:
            name = f"{_SETTING}{len(tables)}"
            settings[each.name], tables[name] = {"table": name}, read_table(value).frame
        else:
            settings[each.name] = _plain(value)
    return {"name": method.name, "settings": settings}


def _rebuild(described: Mapping[str, Any], tables: Mapping[str, pl.DataFrame]) -> Method:
    def setting(value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return tables[value["table"]] if "table" in value else _rebuild(value, tables)

    return create(described["name"], {k: setting(v) for k, v in described["settings"].items()})


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    value = value.item() if hasattr(value, "item") else value  # a NumPy number
    if not isinstance(value, str | int | float | None):
        raise InputError(f"{value!r} cannot be saved.")
    return value


def _under(prefix: str, tables: Mapping[str, pl.DataFrame]) -> dict[str, pl.DataFrame]:
    return {k.removeprefix(prefix): v for k, v in tables.items() if k.startswith(prefix)}
