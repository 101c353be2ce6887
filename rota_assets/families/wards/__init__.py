"""The parts of the `roster-repair` family. `ward` generates an undisrupted task, which `disruptions` then alters."""
