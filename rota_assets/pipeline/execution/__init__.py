"""The cache, the workers and the fingerprints."""
