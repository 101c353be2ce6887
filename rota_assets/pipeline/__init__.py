"""Build a version from a spec in four stages, each of which processes the seeds in shards."""
