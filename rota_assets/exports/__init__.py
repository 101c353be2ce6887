"""Export a pinned version as chat transcripts or as a wheel."""
