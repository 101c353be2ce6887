"""Turn a task into its reference record. Importing this package or `settings` does not load OR-Tools."""
