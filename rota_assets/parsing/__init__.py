"""Parse users' files into the data types of `world`: tasks, rosters and episodes."""
