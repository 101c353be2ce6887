"""Ctrl-C ends every command with status 130, no traceback and no remaining process, wherever it is raised."""

import os
import signal

import psutil
import pytest

from tests.support.projects import CASES, SHOP, wait_until
from tests.support.servers import filter_alive, find_free_port, kill_tree, spawn_interruptible

# Runs `rota` after an injection, which arranges for the signal to arrive at one exact point.
SCRIPT = """
import atexit, contextlib, importlib, os, runpy, signal, sys, threading, time

def raise_sigint():
    signal.raise_signal(signal.SIGINT)

def interrupt_and_suppress(number=signal.SIGINT):
    with contextlib.suppress(BaseException):
        signal.raise_signal(number)

def interrupt_and_convert():
    try:
        raise_sigint()
    except BaseException as error:
        raise ImportError("initialization failed") from error

def interrupt_in_finalizer():
    type("Finalizer", (), dict(__del__=lambda self: raise_sigint()))()

def call_on_import(module_name, action):
    def find_spec(name, *_):
        if name == module_name:
            sys.meta_path.remove(finder)
            action()
    sys.meta_path.insert(0, finder := type("Finder", (), dict(find_spec=find_spec)))

def call_before(module_name, function_name, action):
    module = importlib.import_module("rota_assets." + module_name)
    original = getattr(module, function_name)
    def call_action_first(*arguments, **options):
        setattr(module, function_name, original)
        action()
        return original(*arguments, **options)
    setattr(module, function_name, call_action_first)

{injection}
if __name__ == "__main__":
    runpy.run_module("rota_assets", run_name="__main__")
"""


def assert_interrupted(process):
    """`communicate` returns only after each process that inherited the pipes has exited."""
    try:
        stdout, stderr = process.communicate(timeout=90)
    finally:
        kill_tree(process)
    assert process.returncode == 130, stderr
    assert not any(text in stdout + stderr for text in ("Traceback", "Interrupt", "Error")), stdout + stderr


def run_with_injection(project, injection, *arguments):
    project.write_file("injected.py", SCRIPT.format(injection=injection))
    assert_interrupted(spawn_interruptible(project, *arguments, module="injected"))


@pytest.mark.parametrize("action", ["raise_sigint", "interrupt_and_convert", "interrupt_in_finalizer"])
@pytest.mark.parametrize("module_name", ["cyclopts", "rota_assets.store.store"])
def test_interrupt_during_import(project, module_name, action):
    run_with_injection(project, f"call_on_import({module_name!r}, {action})", "list", "--json")


def test_interrupt_during_exit(project):
    run_with_injection(
        project, "call_on_import('rota_assets.store.store', lambda: atexit.register(raise_sigint))", "list"
    )


def test_interrupt_during_solve(project):
    injection = "call_before('solver.solve', 'solve', lambda: (interrupt_and_suppress(), threading.Event().wait()))"
    run_with_injection(project, injection, "solve", CASES / "tasks/shop.json")


def interrupt_first_job(project, action):
    project.write_spec("shop", SHOP)
    run_with_injection(
        project, f"call_before('pipeline.execution.workers', 'run_job', {action})", "build", "--workers", 1
    )
    assert project.glob_store("*") == []


@pytest.mark.parametrize("action", ["interrupt_in_finalizer", "interrupt_and_convert"])
def test_interrupt_in_dagster_step(project, action):
    interrupt_first_job(project, action)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_suppressed_interrupt(project, name):
    """A step that discards the exception and then blocks ends at the cleanup timeout."""
    interrupt_first_job(project, f"lambda: (interrupt_and_suppress(signal.{name}), threading.Event().wait())")
    assert project.build_version()["new"]


def test_interrupt_at_worker_start(project):
    project.write_spec("shop", SHOP)
    injection = "if __name__ == '__mp_main__': os.killpg(os.getpgrp(), signal.SIGINT)"
    run_with_injection(project, injection, "build", "--workers", 2)


@pytest.mark.slow
@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL], ids=["SIGINT", "SIGKILL"])
def test_dev_leaves_no_process(project, signal_number):
    project.write_spec("shop", SHOP)
    process = spawn_interruptible(project, "dev", "--port", find_free_port())
    parent = psutil.Process(process.pid)
    wait_until(lambda: len(parent.children(recursive=True)) >= 2, interval_seconds=0.05)
    children = parent.children(recursive=True)
    os.killpg(process.pid, signal_number)
    if signal_number == signal.SIGINT:
        assert_interrupted(process)
    else:
        process.communicate(timeout=90)
    wait_until(lambda: not filter_alive(children), 20)
