"""The random stream from which a family generates one task."""

import math
import random
from collections.abc import Iterable, Sequence

from ..core.canonical import hash_content


class Draws:
    """A random stream that is identical in every process and Python version.

    A family's `generate` function receives one, and must take every random choice from it. Each method except `evenly`
    and `cycle` advances the stream, so adding or reordering calls changes the task of every seed.

    Parameters
    ----------
    name
        The family's name.
    split
        The split's name, such as "train".
    seed
        The seed's index within the split.
    salt
        The spec's `salt`. Without it, nobody can reproduce the stream.

    Attributes
    ----------
    random : Callable[[], float]
        Returns a uniformly distributed float from 0 up to, but excluding, 1.
    """

    def __init__(self, name: str, split: str, seed: int, salt: str = "") -> None:
        self._seed = seed
        # With seed + offset instead of a hash, the streams of different splits would overlap.
        # Python guarantees a stable stream only for `random()`, so every other method derives from it.
        self.random = random.Random(int(hash_content([name, split, seed, salt]), 16)).random

    def integer(self, low: int, high: int, step: int = 1) -> int:
        """Draw a uniformly distributed integer.

        Parameters
        ----------
        low
            The smallest possible result.
        high
            The inclusive upper bound.
        step
            The difference between consecutive possible results.

        Returns
        -------
        int
            One of `low`, `low + step`, and so on up to `high`.
        """
        return low + step * int(self.random() * ((high - low) // step + 1))

    def between(self, low: float, high: float) -> float:
        """Draw a uniformly distributed float.

        Parameters
        ----------
        low
            The lower bound.
        high
            The upper bound.

        Returns
        -------
        float
            A value between `low` and `high`.
        """
        return low + (high - low) * self.random()

    def rounded(self, value: float) -> int:
        """Round up or down at random, without bias.

        Parameters
        ----------
        value
            The number to round.

        Returns
        -------
        int
            The floor or the ceiling of `value`. The expected result is `value`.
        """
        return math.floor(value + self.random())

    def chance(self, probability: float) -> bool:
        """Draw a boolean, independently of other draws and seeds.

        Parameters
        ----------
        probability
            The probability of True, from 0 to 1.

        Returns
        -------
        bool
            True with the given probability.
        """
        return self.random() < probability

    def evenly(self, share: float, cycle_length: int = 1) -> bool:
        """Select an exact share of seeds, evenly spaced. The result depends only on the arguments and the seed's index.

        Parameters
        ----------
        share
            The share of seeds to select, from 0 to 1.
        cycle_length
            The number of items passed to `cycle`. The share then holds among the seeds of each item.

        Returns
        -------
        bool
            Whether this seed is selected. Of any n consecutive seeds, `share * n` are, rounded up or down.
        """
        index = sum(divmod(self._seed, cycle_length))  # the remainder staggers the items
        return math.floor((index + 1) * share + 0.5) > math.floor(index * share + 0.5)

    def cycle[T](self, items: Sequence[T]) -> T:
        """Select items in turn. The result depends only on `items` and the seed's index.

        Parameters
        ----------
        items
            A non-empty sequence.

        Returns
        -------
        T
            The element at the seed's index, modulo the number of items.
        """
        return items[self._seed % len(items)]

    def choice[T](self, items: Sequence[T]) -> T:
        """Draw one item, each with the same probability.

        Parameters
        ----------
        items
            A non-empty sequence.

        Returns
        -------
        T
            An element of `items`.
        """
        return items[int(self.random() * len(items))]

    def shuffled[T](self, items: Iterable[T]) -> list[T]:
        """Draw a random permutation.

        Parameters
        ----------
        items
            The items, in a deterministic order. Do not pass a set, whose order can differ between processes.

        Returns
        -------
        list[T]
            A new list of the same items.
        """
        return sorted(items, key=lambda _: self.random())
