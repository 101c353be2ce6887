"""Array types, and operations on sparse and ragged arrays that NumPy lacks."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

type IntArray = NDArray[np.int64]
type FloatArray = NDArray[np.float64]
type BoolArray = NDArray[np.bool_]

_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def build_dense_vector[T: np.generic](entries: Mapping[int, float], size: int, dtype: type[T]) -> NDArray[T]:
    """Return a vector of this `size` and `dtype` that is 0 except at the indices in `entries`."""
    vector = np.zeros(size, dtype)
    vector[list(entries)] = list(entries.values())
    return vector


def compute_offsets(groups: IntArray, group_count: int) -> IntArray:
    """Return the start of each of `group_count` groups in the sorted array `groups`, and the end of the last one."""
    offsets = np.zeros(group_count + 1, np.int64)
    np.cumsum(np.bincount(groups, minlength=group_count), out=offsets[1:])
    return offsets


def expand_groups(offsets: IntArray, groups: IntArray) -> tuple[IntArray, IntArray]:
    """Return, for each element of `groups`, its group's index in `groups` and its index in the array of `offsets`."""
    sizes = offsets[groups + 1] - offsets[groups]
    group_indices = np.repeat(np.arange(len(groups)), sizes)
    return group_indices, np.arange(len(group_indices)) + (offsets[groups] + sizes - np.cumsum(sizes))[group_indices]


def find_unique_rows(table: IntArray) -> tuple[IntArray, IntArray]:
    """Return the index of one row of `table` for each class of equal rows, and the class of every row."""
    # Sorting hashes is many times faster than sorting rows, which is needed only after a hash collision.
    multipliers = np.cumprod(np.full(table.shape[1], _HASH_MULTIPLIER))
    _, indices, classes = np.unique(table.view(np.uint64) @ multipliers, return_index=True, return_inverse=True)
    if not np.array_equal(table[indices[classes]], table):
        _, indices, classes = np.unique(table, return_index=True, return_inverse=True, axis=0)
    return indices, classes
