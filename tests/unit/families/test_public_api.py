"""`rota_assets.families` exports all that a plug-in family needs."""

import datetime as dt
import inspect

import pytest

from rota_assets.families import Demand, Draws, Family, Knobs, Shift, Staff, Task, rules


def generate_pool(knobs, draws):
    return Task(
        id="pool",
        start=dt.date(2026, 6, 1),
        days=knobs.days,
        shifts=(Shift("watch", "10:00", "18:00"),),
        staff=tuple(Staff(f"guard-{index}", draws.integer(1200, 1900)) for index in range(knobs.staff)),
        demand=(Demand("watch", 1),),
        rules=(rules.MaxConsecutiveDays(3, ("Watch",)),),
    )


def test_plugin_from_one_import():
    family = Family("pool", "1", Knobs, generate_pool)
    task = family.generate_task(family.parse_knobs({"staff": 3, "days": 7}), "test", 0)
    assert (task.id[:5], len(task.staff), task.rules[0].shifts) == ("pool-", 3, ("watch",))


@pytest.mark.parametrize("cls", [Draws, Family, Knobs])
def test_parameters_are_documented(cls):
    """The API reference is generated from these docstrings, so each must have an entry for every parameter."""
    methods = [value for name, value in vars(cls).items() if inspect.isfunction(value) and not name.startswith("_")]
    for target in [cls, *(method for method in methods if method.__name__ != "<lambda>")]:
        lines = inspect.getdoc(target).splitlines()
        assert set(inspect.signature(target).parameters) - {"self"} <= set(lines), target
