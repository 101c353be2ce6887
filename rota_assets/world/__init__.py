"""The data types that all other packages share: tasks, rosters, references, episodes and scores."""
