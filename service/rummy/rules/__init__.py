"""The rules of the games. Nothing here does I/O or reads a clock."""
