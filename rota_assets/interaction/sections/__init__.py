"""The sections of a prompt. Each module describes one part of a task."""
