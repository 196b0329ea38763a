"""Each binding beside a C client that does the same work. See bindings_client.c for what a client does."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from harness import BUILD, REPOSITORY, Bench, Comparison, Program
from journal import COUNT, expect, remover

HERE = Path(__file__).parent
REPORT_BYTES = 50_000_000
FLAKES = 10
INSTALLED = {"PKG_CONFIG_PATH": str(BUILD / "prefix/lib/pkgconfig")}


def go_client(bench: Bench) -> Sequence[str | Path]:
    build = ["go", "build", "-buildvcs=false", f"-o={bench.scratch}/go-client"]
    subprocess.run(build, cwd=HERE / "go", env=os.environ | INSTALLED, check=True)
    return [bench.scratch / "go-client"]


def rust_client(_bench: Bench) -> Sequence[str | Path]:
    build = [
        "cargo",
        "build",
        "--quiet",
        "--locked",
        "--release",
        "--package=truegreen-clients",
        "--bin=bench",
    ]
    subprocess.run(
        [*build, "--target-dir=build/cargo"], cwd=REPOSITORY, env=os.environ | INSTALLED, check=True
    )
    return [BUILD / "cargo/release/bench"]


# What builds each client and gives its command, and the most time that it may take beside C's.
CLIENTS: dict[str, tuple[Callable[[Bench], Sequence[str | Path]], float]] = {
    "Go": (go_client, 1.5),
    "Rust": (rust_client, 1.5),
    "Python": (lambda _bench: [sys.executable, HERE / "bindings_client.py"], 3),
}


def write_report(bench: Bench, path: Path) -> int:
    """Returns the bytes in the names of the tests that failed."""
    total = index = 0
    with path.open("w") as file:
        file.write('<testsuite name="shop">\n')
        while file.tell() < REPORT_BYTES:
            for _ in range(1000):
                index += 1
                name, fails = f"test_checkout_keeps_its_total[case_{index}]", bench.random.random() < 0.02
                total += len(name) * fails
                body = '<failure message="got 12.50, want 12.49"/>' if fails else ""
                file.write(
                    f'<testcase classname="shop.service{index // 500}" name="{name}" time="0.01">'
                    f"{body}</testcase>\n"
                )
        file.write("</testsuite>\n")
    return total


def comparisons(bench: Bench) -> Iterator[Comparison]:
    c_client = [bench.compile_c(HERE / "bindings_client.c")]
    report = bench.scratch / "report.xml"
    jobs = [
        ("Record and detect 1M observations", ["journal", str(COUNT)], FLAKES),
        ("Read a 50 MB report", ["report", str(report)], write_report(bench, report)),
    ]
    empty = remover(bench.scratch / "cache")
    for language, (build, ratio) in CLIENTS.items():
        client = build(bench)
        for title, words, answer in jobs:
            ours, peer = (
                Program(name, [*command, *words], before=empty, check=expect(answer))
                for name, command in ((language, client), ("C", c_client))
            )
            yield Comparison(f"{title} through {language}", ours, peer, ratio, rounds=5)
