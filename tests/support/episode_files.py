"""Episode files for tests."""

import msgspec


def write_episodes(directory, name, episodes):
    """Write `episodes` to `name`.jsonl in `directory`, and return its path. A string is written unchanged."""
    lines = (episode if isinstance(episode, str) else msgspec.json.encode(episode).decode() for episode in episodes)
    (path := directory / f"{name}.jsonl").write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path
