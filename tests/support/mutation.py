"""Invalid values, and random mutations of JSON values."""

import numpy as np


def build_nested_list(depth):
    value = []
    for _ in range(depth):
        value = [value]
    return value


INVALID_VALUES = [
    None,
    True,
    0,
    -1,
    1.5,
    float("nan"),
    float("inf"),
    10**400,
    "",
    "Ada",
    "\x00",
    "\ud800",
    "2027-02-30",
    "x" * 20_000,
    [],
    [[]],
    [None],
    ["Ada"] * 3000,
    {},
    {"": {}},
    {"date": [], "shift": {}},
    build_nested_list(70),
    build_nested_list(400),
]


NON_JSON_VALUES = [
    b"\xff",
    {1: 2},
    {(1, 2): 3},
    {1, 2},
    object(),
    np.zeros((2, 2)),
    np.int64(3),
    1j,
    build_nested_list(5000),
    range(3),
    print,
]


def mutate_value(draws, value, junk):
    """Return a copy of `value` with one item at any depth replaced from `junk`, removed, or given another key."""
    if not value or not isinstance(value, dict | list) or draws.random() < 0.08:
        return draws.choice(junk)
    value = value.copy()
    key = draws.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if (sample := draws.random()) < 0.1:
        del value[key]
    elif sample < 0.15 and isinstance(value, dict):
        value[draws.choice(["", "\ud800", "task", key.upper() if isinstance(key, str) else 1])] = value.pop(key)
    else:
        value[key] = mutate_value(draws, value[key], junk)
    return value
