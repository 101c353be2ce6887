"""The decisions of `follow_changes`, evaluated in this process. `test_daemon` runs it in a real daemon."""

import dagster as dg
import pytest

from rota_assets.defs import sensors
from rota_assets.defs.assemble import build_definitions
from rota_assets.defs.headless import open_instance
from rota_assets.pipeline.plan import STAGES
from rota_assets.pipeline.project import Project
from tests.support.projects import SHOP

ONE_TASK = SHOP.replace("train = 6", "").replace("test = 3", "test = 1")
RATIO = '[scoring]\ncost = "ratio"\n'


class SensorDriver:
    """Evaluates the sensor of `project` on `instance`, and keeps its cursor between ticks."""

    def __init__(self, project, instance):
        self.project, self.instance, self.cursor = project, instance, None
        self.reload_definitions()

    def reload_definitions(self):
        self.sensor = build_definitions(Project(self.project.root)).resolve_sensor_def("follow_changes")

    def run_tick(self):
        result = self.sensor(dg.build_sensor_context(instance=self.instance, cursor=self.cursor))
        self.cursor = result.cursor
        return result

    def list_requested_stages(self):
        return tuple(key.path[1] for request in self.run_tick().run_requests for key in request.asset_selection)


@pytest.fixture
def driver(project):
    project.write_spec("shop", ONE_TASK)
    with open_instance(Project(project.root)) as instance:
        yield SensorDriver(project, instance)


def test_outdated_stages_are_requested(project, driver):
    """A retry runs every stage, and there are three attempts."""
    assert driver.list_requested_stages() == STAGES
    project.build_version()
    assert driver.list_requested_stages() == ()
    project.write_spec("shop", ONE_TASK + RATIO)
    driver.reload_definitions()
    result = driver.run_tick()
    assert [key.path[1] for key in result.run_requests[0].asset_selection] == ["verification", "version"]
    assert [(event.passed, "the spec's scoring" in event.description) for event in result.asset_events] == [
        (False, True)
    ] * 2
    assert [driver.list_requested_stages() for _ in range(3)] == [STAGES, STAGES, ()]


@pytest.mark.parametrize(("load_error", "reload_count"), [("", 2), ("SyntaxError", 0)])
def test_edit_is_test_loaded_once(project, driver, monkeypatch, load_error, reload_count):
    """Loading takes seconds in a subprocess, so later ticks reuse the result for the same files."""
    loads, reloads = [], []
    monkeypatch.setattr(sensors, "find_load_error", lambda root: loads.append(root) or load_error)
    monkeypatch.setattr(sensors, "request_reload", reloads.append)
    project.write_spec("shop", ONE_TASK + RATIO)
    event_counts = [len(driver.run_tick().asset_events) for _ in range(3)]
    assert (len(loads), len(reloads), event_counts) == (1, reload_count, [0, 4 if load_error else 0, 0])
