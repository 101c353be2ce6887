"""The verification stage: unconfirmed checks, the HiGHS timeout, bounded work and progress."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from rota_assets.parsing.task_file import parse_task
from rota_assets.solver.solve import solve
from rota_assets.textbook import highs_process
from rota_assets.validation import neighbours, second_solver
from rota_assets.validation.exploit_context import ExploitContext
from rota_assets.validation.exploits import build_exploit_cases
from rota_assets.validation.roster_exploits import assign_unqualified_staff
from rota_assets.world.score import Scoring
from tests.support.projects import CHECKOUT, load_case, wait_until
from tests.support.servers import filter_alive


def list_highs_processes(pid):
    def is_highs(process):
        try:
            return highs_process.__name__ in process.cmdline()
        except psutil.NoSuchProcess:
            return False

    return list(filter(is_highs, psutil.Process(pid).children(recursive=True)))


@pytest.fixture
def idle_child():
    """The HiGHS process that the next request uses."""
    task = parse_task(load_case("shop"))

    def start_child():
        second_solver.confirm_reference(task, solve(task, 10), 60)
        return list_highs_processes(os.getpid())

    [child] = wait_until(start_child)
    return child


def test_timeout_kills_stalled_child(idle_child):
    task = parse_task(load_case("shop"))
    reference = solve(task, 10)
    idle_child.suspend()
    trial = second_solver.confirm_reference(task, reference, 0.2)
    assert (trial.outcome, trial.detail, filter_alive([idle_child])) == (
        "unconfirmed",
        "HiGHS proved nothing in 0.2 s",
        [],
    )
    assert second_solver.confirm_reference(task, reference).outcome == "held"


def test_killed_child_is_unconfirmed(idle_child):
    task = parse_task(load_case("shop"))
    idle_child.suspend()
    with ThreadPoolExecutor(1) as executor:
        future = executor.submit(second_solver.confirm_reference, task, solve(task, 10))
        wait_until(
            lambda: any(isinstance(thread, threading.Timer) for thread in threading.enumerate()), interval_seconds=0.01
        )
        idle_child.kill()
        assert future.result().detail == "HiGHS proved nothing before signal 9 ended its process"


LONG_HIGHS_RUN = """
import signal
from rota_assets.families.registry import load_family
from rota_assets.validation.second_solver import confirm_reference
from rota_assets.world.reference import Reference

signal.signal(signal.SIGINT, lambda *_: exit(130))
family = load_family("weekly-rota")
task = family.generate_task(family.parse_knobs({"staff": 100, "days": 364}), "test", 0)
confirm_reference(task, Reference(status="INFEASIBLE", objective="", solver={}, model_version=""), 600)
"""


@pytest.mark.slow
@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL], ids=["SIGINT", "SIGKILL"])
def test_child_exits_with_parent(signal_number):
    command = [sys.executable, "-c", LONG_HIGHS_RUN]
    with subprocess.Popen(command, cwd=CHECKOUT, stderr=subprocess.PIPE, text=True, start_new_session=True) as parent:
        try:
            [child] = wait_until(lambda: list_highs_processes(parent.pid), interval_seconds=0.05)
            wait_until(lambda: child.cpu_times().user > 2, interval_seconds=0.05)
            os.killpg(parent.pid, signal_number)
            wait_until(lambda: not filter_alive([child]), 20, interval_seconds=0.05)
        finally:
            parent.kill()
        assert parent.stderr.read() == ""


@pytest.mark.slow
def test_child_of_dask_worker():
    """A worker under a nanny is a daemon process, in which `multiprocessing` cannot start a child."""
    from distributed import Client

    task = parse_task(load_case("shop"))
    with Client(n_workers=1, host="127.0.0.1", dashboard_address=None, set_as_default=False) as client:
        assert client.submit(second_solver.confirm_reference, task, solve(task, 10)).result(120).outcome == "held"
        [worker_pid] = client.run(os.getpid).values()
        children = list_highs_processes(worker_pid)
    wait_until(lambda: not filter_alive(children), 20)


def build_context(staff_count, shift_count, day_count, headcount):
    """Everyone has the required skill and the rules cannot be broken, so those exploits search the whole task."""
    task = parse_task(
        {
            "id": "uniform",
            "start": "2027-01-04",
            "days": day_count,
            "shifts": [{"id": f"s{index}", "minutes": 480} for index in range(shift_count)],
            "staff": [{"id": f"p{index}", "wage": 60, "skills": ["x"]} for index in range(staff_count)],
            "demand": [{"shift": "s0", "count": headcount, "requires": ["x"]}],
            "rules": [{"kind": "max_shifts_per_week", "limit": 7}],
        }
    )
    return ExploitContext(task, solve(task, 10), Scoring())


def test_exploits_scan_slots_once(monkeypatch):
    """The work does not grow with a slot's headcount."""
    context, scanned_slots, list_unassigned = (
        build_context(30, 1, 7, headcount=20),
        [],
        ExploitContext.list_unassigned_staff,
    )
    monkeypatch.setattr(
        ExploitContext,
        "list_unassigned_staff",
        lambda self, slot: scanned_slots.append(slot) or list_unassigned(self, slot),
    )
    assert list(build_exploit_cases(context, [assign_unqualified_staff])) == []
    assert scanned_slots == context.slots


def test_budget_counts_empty_slots(monkeypatch):
    monkeypatch.setattr(neighbours, "_MAX_CELLS_READ", 20_000)
    context = build_context(2, 64, 28, headcount=1)
    trial = neighbours.search_neighbours(context)
    assert trial.outcome == "held"
    assert int(trial.detail.split()[0]) * len(context.slots) <= 20_000


def test_no_neighbours_is_unconfirmed():
    assert neighbours.search_neighbours(build_context(2, 1, 7, headcount=0)).outcome == "unconfirmed"
