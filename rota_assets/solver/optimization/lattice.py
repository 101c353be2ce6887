"""Prove that a target vector is not an integer combination of a set of vectors, while that set grows.

All entries are residues modulo `MODULUS`, which keeps the numbers in the elimination small.
"""

from functools import lru_cache
from math import gcd

MODULUS = 720_720  # divisible by every number up to 16

type Vector = dict[int, int]  # the nonzero entries by index, each below MODULUS


def subtract_multiple(vector: Vector, factor: int, other: Vector) -> None:
    """Subtract `factor` times `other` from `vector`, in place."""
    for index, entry in other.items():
        if residue := (vector.get(index, 0) - factor * entry) % MODULUS:
            vector[index] = residue
        else:
            vector.pop(index, None)


def _scale_vector(factor: int, vector: Vector) -> Vector:
    return {index: product for index, entry in vector.items() if (product := factor * entry % MODULUS)}


@lru_cache(maxsize=4096)
def _find_unit(entry: int) -> int:
    """Return an invertible factor that turns `entry` into a divisor of `MODULUS`."""
    divisor = gcd(entry, MODULUS)
    step = MODULUS // divisor
    return next(unit for unit in range(pow(entry // divisor, -1, step), MODULUS, step) if gcd(unit, MODULUS) == 1)


class Lattice:
    """The integer combinations of the added vectors, in echelon form. It never contains `target`."""

    def __init__(self, target: Vector) -> None:
        self._basis: dict[int, Vector] = {}  # by pivot: the vector's last index, where its entry divides MODULUS
        self._target = target  # reduced by the basis, which therefore cannot eliminate its last entry
        self._target_pivot = max(target)
        self.operation_count = 0  # the number of entries subtracted

    def try_add_vector(self, vector: Vector) -> bool:
        """Add `vector` and return True, unless the lattice would then contain the target. It modifies `vector`."""
        basis = self._basis
        replaced: dict[int, Vector | None] = {}
        pending = [vector]
        while pending:
            if (pivot := self._reduce_vector(vector := pending.pop())) is None:
                continue
            previous = basis.get(pivot)
            replaced.setdefault(pivot, previous)
            if previous:
                previous = dict(previous)
                while pivot in previous:  # Euclid's algorithm
                    subtract_multiple(vector, vector[pivot] // previous[pivot], previous)
                    vector, previous = previous, vector
                pending.append(previous)
            basis[pivot] = vector = vector if vector[pivot] == 1 else _scale_vector(_find_unit(vector[pivot]), vector)
            if vector[pivot] > 1:  # this multiple is 0 at the pivot, but not necessarily at the other indices
                pending.append(_scale_vector(MODULUS // vector[pivot], vector))
        if self._target_pivot not in replaced:
            return True
        if (pivot := self._reduce_vector(target := dict(self._target))) is not None:
            self._target, self._target_pivot = target, pivot
            return True
        for pivot, previous in replaced.items():
            if previous:
                basis[pivot] = previous
            else:
                del basis[pivot]
        return False

    def compute_witness(self) -> Vector:
        """Return a vector whose dot product is 0 with each added vector, and as large as possible with the target."""
        basis, pivot = self._basis, self._target_pivot
        witness = {pivot: MODULUS // basis[pivot][pivot] if pivot in basis else 1}

        def compute_product(vector: Vector) -> int:
            return sum([witness[index] * vector[index] for index in witness.keys() & vector.keys()])

        for index in sorted(basis):
            if index > pivot and (residue := -compute_product(basis[index]) % MODULUS):
                witness[index] = residue // basis[index][index]
        return _scale_vector(-_find_unit(compute_product(self._target) % MODULUS), witness)

    def _reduce_vector(self, vector: Vector) -> int | None:
        """Reduce `vector` by the basis in place, and return its last index, or None if it becomes 0."""
        basis = self._basis
        while vector:
            basis_vector = basis.get(pivot := max(vector))
            if basis_vector is None or vector[pivot] % basis_vector[pivot]:
                return pivot
            subtract_multiple(vector, vector[pivot] // basis_vector[pivot], basis_vector)
            self.operation_count += len(basis_vector) + len(vector) // 4  # finding the pivot reads every entry
        return None
