"""Errors, limits, canonical JSON and the atomic write, which every other package may use."""
