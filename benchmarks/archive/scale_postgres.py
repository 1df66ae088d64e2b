"""As `scale`, on PostgreSQL with its default memory settings."""

from benchmarks.archive import scale
from benchmarks.rounds import Result


def measure(quick: bool) -> Result:
    return scale.measure(quick, "PostgreSQL")
