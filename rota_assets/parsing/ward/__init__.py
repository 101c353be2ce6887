"""Read a ward's spreadsheet tables as a task. docs/importing.md defines the tables."""
