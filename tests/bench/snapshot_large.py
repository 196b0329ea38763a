"""The job `snapshot` on ten times the files. It needs 9 GB of disk, and as much free memory to cache them."""

from collections.abc import Iterator

from harness import Bench, Comparison

from snapshot import at_scale


def comparisons(bench: Bench) -> Iterator[Comparison]:
    return at_scale(bench, copies=10, rounds=1)
