"""The commonest values. Sources that favour one of them share errors without copying."""

from dataclasses import dataclass

import numpy as np

from veracity.claims.arrays import take
from veracity.claims.grouping import Grouping, Groups
from veracity.engine import Array, Claims, PerFact, Shard

MOST_HABITS = 16
LEAST_USES, LEAST_SHARE = 5, 0.1  # of an attribute's items
MOST_VALUES = 50  # that an open-ended attribute is taken to have


@dataclass(frozen=True, eq=False)
class Habits:
    """The columns of a table: one for each attribute's uncommon values, then one for each habit."""

    values: Array  # the codes of the habits, ascending
    attribute: Array  # for each column
    n_values: Array  # how many values each column stands for

    @staticmethod
    def of(claims: Claims) -> "Habits":
        census, uses = claims.census, claims.total(_uses)
        n_labels, size = census.schema.n_labels, census.schema.n_attributes
        owner = np.repeat(np.arange(size), n_labels)
        least = np.maximum(LEAST_USES, LEAST_SHARE * census.items_per_attribute[owner])
        # Values used equally often stand or fall together, so that their spelling decides nothing.
        values = np.flatnonzero(uses >= least)
        if len(values) > MOST_HABITS:
            values = values[uses[values] > np.sort(uses[values])[-MOST_HABITS - 1]]
        in_all = np.where(n_labels > 0, n_labels.clip(2, MOST_VALUES), MOST_VALUES)
        uncommon = in_all - np.bincount(owner[values], minlength=size)
        attribute = np.append(np.arange(size), owner[values])
        return Habits(values, attribute, np.append(uncommon, np.ones(len(values))))

    def column(self, shard: Shard) -> PerFact:
        place = np.searchsorted(self.values, shard.value)
        is_habit = np.append(self.values, -1)[place] == shard.value
        return np.where(is_habit, shard.schema.n_attributes + place, shard.spread(shard.attribute))

    def group(self, shard: Shard, column: PerFact) -> Grouping:
        """For tables of shape (sources, columns, ...)."""
        width = len(self.attribute)
        row = shard.source * np.int64(width) + take(column, shard.fact)
        return shard.unweighted.group_by(Groups.of(row, shard.schema.n_sources, width))

    def by_item(self, shard: Shard, column: PerFact, values: PerFact) -> Array:
        """One row an item, with the value of the fact for each habit."""
        table = np.zeros((shard.n_items, len(self.values)))
        habit = column - shard.schema.n_attributes
        facts = np.flatnonzero(habit >= 0)
        table[shard.item[facts], habit[facts]] = values[facts]
        return table

    def by_attribute(self, table: Array) -> Array:
        """With each habit's column added to its attribute's."""
        size = len(self.attribute) - len(self.values)
        sums = table[..., :size].copy()
        for column in range(size, len(self.attribute)):
            sums[..., self.attribute[column]] += table[..., column]
        return sums


def _uses(shard: Shard) -> Array:
    """On how many items each listed value is claimed."""
    size = shard.schema.first_label[-1]
    return np.bincount(shard.value[shard.value < size], minlength=size)
