"""The votes that rules correct."""

from dataclasses import dataclass

import numpy as np

from veracity.claims.arrays import Array, Flags


@dataclass(frozen=True)
class Ballot:
    """For each fact: its item, its votes, whether it is the answer, and whether it is known."""

    item: Array
    votes: Array
    chosen: Flags
    known: Flags

    def totals(self) -> Array:
        return np.bincount(self.item, self.votes).astype(np.float64)[self.item]

    def shares(self) -> Array:
        return self.votes / self.totals()

    def __getitem__(self, facts: Array) -> "Ballot":
        item = np.unique(self.item[facts], return_inverse=True)[1]
        return Ballot(item, self.votes[facts], self.chosen[facts], self.known[facts])
