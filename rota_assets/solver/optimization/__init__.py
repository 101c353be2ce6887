"""Minimise the objectives of an integer program, and prove the result. No module here knows a rule of a task."""
