"""Times truegreen beside its peers. Exits 1 if a target is missed."""

import argparse
import importlib
import random
import secrets
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import astuple
from pathlib import Path

from harness import Bench, Comparison, Sample

Job = Callable[[Bench], Iterator[Comparison]]


def discover_jobs() -> dict[str, Job]:
    names = sorted(path.stem for path in Path(__file__).parent.glob("[a-z]*.py"))
    modules = {name: importlib.import_module(name) for name in names}
    return {name: module.comparisons for name, module in modules.items() if hasattr(module, "comparisons")}


def median(samples: list[Sample]) -> Sample:
    return Sample(*map(statistics.median, zip(*map(astuple, samples), strict=True)))


def print_ratio(quantity: str, ratio: float, target: float) -> bool:
    met = ratio <= target
    inverse = f" (1/{1 / ratio:.1f})" if target < 1 else ""
    outcome = "met" if met else "MISSED"
    print(f"  {quantity}: {ratio:.3f} of the peer's{inverse}; target at most {target:.3f}: {outcome}")
    return met


def compare(bench: Bench, comparison: Comparison) -> bool:
    print(f"\n{comparison.title} (median of {comparison.rounds})", flush=True)
    # The sides take turns, so that a change in the machine's load falls on both.
    turns = [
        (bench.measure(comparison.ours), bench.measure(comparison.peer)) for _ in range(comparison.rounds)
    ]
    ours, peer = (median(list(side)) for side in zip(*turns, strict=True))
    for program, sample in ((comparison.ours, ours), (comparison.peer, peer)):
        print(
            f"  {program.name:<28} {sample.wall_seconds:8.4f} s wall {sample.cpu_seconds:8.3f} s CPU"
            f" {sample.peak_bytes / 1e6:8.1f} MB"
        )
    met = print_ratio("time", ours.wall_seconds / peer.wall_seconds, comparison.max_time_ratio)
    if comparison.max_memory_ratio is not None:
        met &= print_ratio("memory", ours.peak_bytes / peer.peak_bytes, comparison.max_memory_ratio)
    return met


def main() -> int:
    jobs = discover_jobs()
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="JOB", help=f"any of: {', '.join(jobs)}")
    parser.add_argument(
        "--seed", type=int, default=secrets.randbits(32), help="repeat an earlier run's inputs"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(jobs):
        parser.error(f"no job named {', '.join(sorted(unknown))}; there are {', '.join(jobs)}")

    print(f"seed {arguments.seed}")
    met = True
    for name in arguments.names or jobs:
        with tempfile.TemporaryDirectory(prefix="truegreen-bench-") as scratch:
            bench = Bench(Path(scratch), random.Random(arguments.seed))
            for comparison in jobs[name](bench):
                met &= compare(bench, comparison)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
