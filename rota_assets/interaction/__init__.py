"""Attempts, tools and prompts. No module here reads a reference."""
