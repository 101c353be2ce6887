"""Task to a solver-neutral integer program. `model.Model` builds it, and `rules` has one encoder for each rule kind."""
