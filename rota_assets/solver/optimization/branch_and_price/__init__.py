"""Branch and price over patterns, for programs whose cell relaxation is weak. A pattern is one person's schedule."""
