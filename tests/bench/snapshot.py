"""Snapshots and the guard's checks on 60,000 files of 0.8 GB in all, from a warm cache."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import Bench, Comparison, Program

FILES = 60_000

BASELINE = """
import hashlib, os, sys
hashes = {}
for folder, _, names in os.walk(sys.argv[1]):
    for name in names:
        path = os.path.join(folder, name)
        with open(path, "rb") as file:
            hashes[path] = hashlib.sha256(file.read()).hexdigest()
print(len(hashes))
"""


def write_tree(bench: Bench, root: Path) -> None:
    """Like /usr: a dozen files to a folder, most of them small, with a long tail."""
    noise = memoryview(bench.random.randbytes(8 << 20))
    root.mkdir(parents=True)
    folders = [root]
    for number in range(FILES):
        if number % 12 == 0:
            folders.append(bench.random.choice(folders) / f"part-{number // 12}")
            folders[-1].mkdir()
        size = int(bench.random.lognormvariate(7.9, 1.8))
        (folders[-1] / f"module_{bench.random.getrandbits(32):x}_{number}.dat").write_bytes(noise[:size])


def at_scale(bench: Bench, copies: int, rounds: int) -> Iterator[Comparison]:
    tree, files = bench.scratch / "tree", FILES * copies
    write_tree(bench, tree / "0")
    for copy in range(1, copies):
        subprocess.run(["cp", "-r", tree / "0", tree / str(copy)], check=True)
    # Otherwise a snapshot's fsync would wait for these files.
    os.sync()

    def require_every_file(output: str) -> None:
        if max(int(word) for word in output.replace("(", " ").split() if word.isdigit()) < files:
            raise RuntimeError(f"not every file was seen:\n{output}")

    def command(name: str, *words: str | Path) -> Program:
        return Program(name, [bench.truegreen, "snapshot", *words, "--dir=store"], check=require_every_file)

    def compare(title: str, ours: Program, peer: Program, times: int) -> Comparison:
        return Comparison(f"{title}, {files:,} files", ours, peer, max_time_ratio=1 / times, rounds=rounds)

    baseline = Program(
        "os.walk and SHA-256", [sys.executable, "-c", BASELINE, tree], check=require_every_file
    )
    yield compare(
        "First snapshot", command("snapshot take", "take", "a", "--domain=files", "--path", tree), baseline, 4
    )
    yield compare("Check", command("snapshot check", "check", "a"), baseline, 4)
    yield compare("Quick check", command("snapshot check --quick", "check", "a", "--quick"), baseline, 8)

    client = bench.compile_c(Path(__file__).with_name("snapshot_guard.c"))
    stat_walk = Program("find -size", ["find", tree, "-size", "+1G"])
    files_only = Program("one check of a guard", [client, "files", tree, "200"], times_itself=True)
    yield compare("Per-test check of files", files_only, stat_walk, 100)
    everything = Program("one check of a guard", [client, "default", tree, "20"], times_itself=True)
    yield compare("Per-test check of all default domains", everything, baseline, 50)


def comparisons(bench: Bench) -> Iterator[Comparison]:
    return at_scale(bench, copies=1, rounds=3)
