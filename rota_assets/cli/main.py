"""The entry point. It has no module-level imports, so that Ctrl-C is handled before any slow import starts."""


def run_cli(arguments: list[str] | None = None) -> int:
    """Run the command in `arguments` (by default `sys.argv`) in this process, and return its exit status."""
    from .app import dispatch_command

    return dispatch_command(arguments)


def main() -> None:
    """Run the command in `sys.argv` with interrupt handling, and exit with its status."""
    try:
        from .interrupts import run_interruptibly

        run_interruptibly(run_cli)
    except KeyboardInterrupt:
        raise SystemExit(130) from None
