"""The `rota` command.

Each command imports its dependencies when it runs, so that no command waits for the imports of another. The docstring
of a command function is its `--help` text, and its parameter names are its option names.
"""
