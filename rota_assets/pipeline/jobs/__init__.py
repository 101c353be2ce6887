"""The code that workers run. Each module's `compute_rows` takes plain values and returns the rows of one table."""
