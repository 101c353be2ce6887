"""Dagster's assets, checks, sensors and schedules. They only wire the pipeline's functions together."""
