"""The tests that a version must pass before it is frozen: exploits, a neighbour search and a second solver."""
