"""Adapters for agent frameworks. Each of `inspect`, `mcp`, `trl` and `verifiers` requires the extra of its name."""
