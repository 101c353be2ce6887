"""Carry a user-facing error through a Dagster run, keeping the type that decides the exit status."""

from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg
from dagster._core.events import RunFailureReason  # not exported, although public events contain it

from ..core.errors import InputError, RotaError

_IS_INPUT_ERROR_KEY = "is_input_error"


@contextmanager
def convert_errors() -> Iterator[None]:
    """Raise a `RotaError` or an `OSError` as a Dagster failure, which has no traceback and is not retried."""
    try:
        yield
    except (RotaError, OSError) as error:
        metadata = {_IS_INPUT_ERROR_KEY: isinstance(error, InputError)}
        raise dg.Failure(str(error), metadata, allow_retries=False) from None


def extract_error(result: dg.ExecuteInProcessResult) -> BaseException:
    """Return the exception that describes the first failure in `result`, which must be a failed run."""
    for event in result.get_step_failure_events():
        failure = event.step_failure_data
        if user_failure := failure.user_failure_data:
            is_input_error = user_failure.metadata.get(_IS_INPUT_ERROR_KEY) == dg.MetadataValue.bool(True)
            return (InputError if is_input_error else RotaError)(user_failure.description)
        if error := failure.error:
            is_interrupt = error.cls_name == dg.DagsterExecutionInterruptedError.__name__
            return KeyboardInterrupt() if is_interrupt else RotaError((error.cause or error).to_string())
    # No step failed, so the run was interrupted between two steps or could not be initialised.
    event = result.get_run_failure_event()
    is_interrupt = event.job_failure_data.failure_reason is RunFailureReason.UNEXPECTED_TERMINATION
    return KeyboardInterrupt() if is_interrupt else RotaError(event.message)
