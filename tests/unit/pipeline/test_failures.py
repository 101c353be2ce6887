"""A failed Dagster run is turned back into an exception by type, whatever its message says."""

import dagster as dg
import pytest

from rota_assets.core.errors import InputError, RotaError
from rota_assets.defs.failures import convert_errors, extract_error


@pytest.mark.parametrize(
    ("error", "expected_type"),
    [
        (InputError("interrupted"), InputError),
        (RotaError("unusable input"), RotaError),
        (OSError("the disk is full"), RotaError),
        (KeyError("interrupted"), RotaError),
        (dg.DagsterExecutionInterruptedError(), KeyboardInterrupt),
    ],
)
def test_step_failure_keeps_its_type(error, expected_type):
    @dg.op
    def raise_error():
        with convert_errors():
            raise error

    extracted_error = extract_error(
        dg.GraphDefinition("build", node_defs=[raise_error]).execute_in_process(raise_on_error=False)
    )
    assert type(extracted_error) is expected_type
    assert str(error) in str(extracted_error)


def test_resource_failure_is_no_interrupt():
    """No step fails, and the run's message contains the word "interrupted"."""

    @dg.resource
    def raise_error():
        raise RuntimeError("interrupted")

    @dg.op(required_resource_keys={"interrupted"})
    def use_resource():
        pass

    job = dg.GraphDefinition("interrupted", node_defs=[use_resource]).to_job(resource_defs={"interrupted": raise_error})
    result = job.execute_in_process(raise_on_error=False)
    assert "interrupted" in result.get_run_failure_event().message
    assert type(extract_error(result)) is RotaError
