"""The stored format, pins, reading and publishing. No other package accesses a store's files."""
