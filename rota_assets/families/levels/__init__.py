"""Repairs of graded difficulty: each is built around a planted repair, and its shortcuts are then removed."""
