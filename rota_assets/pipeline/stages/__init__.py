"""The stages of a build: generate, solve, verify and freeze."""
