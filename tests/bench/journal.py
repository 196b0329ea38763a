"""Importing, detecting and recording a million observations, beside plain Go."""

import json
import shutil
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from harness import Bench, Comparison, Program

HERE = Path(__file__).parent
COUNT = 1_000_000
PACKAGES = 200
TESTS_PER_PACKAGE = 50
DETAIL = json.dumps('    cart_test.go:41: got "12.50", want "12.49"\n' * 4)

# Package, test, fingerprint, and whether it failed.
Verdict = tuple[int, int, int, bool]


def repeated_runs(bench: Bench) -> Iterator[Verdict]:
    """A suite run 100 times, in which a package changes every tenth run and 2% of the tests are flaky."""
    fingerprints = [bench.random.getrandbits(128) for _ in range(PACKAGES)]
    for _ in range(COUNT // (PACKAGES * TESTS_PER_PACKAGE)):
        for package in range(PACKAGES):
            if bench.random.random() < 0.1:
                fingerprints[package] = bench.random.getrandbits(128)
            for test in range(TESTS_PER_PACKAGE):
                yield package, test, fingerprints[package], test == 0 and bench.random.random() < 0.2


def distinct_lines(bench: Bench) -> Iterator[Verdict]:
    """A new test and fingerprint on 99% of the lines, and a failure on 10%, so that nothing merges."""
    for index in range(COUNT):
        if index % 100 != 1:
            key = index % PACKAGES, index, bench.random.getrandbits(128)
        yield *key, index % 10 == 0


def write_lines(path: Path, verdicts: Iterator[Verdict]) -> int:
    """Returns how many of the tests are flaky."""
    passed: set[tuple[int, int, int]] = set()
    failed: set[tuple[int, int, int]] = set()
    start = int(time.time()) - COUNT
    with path.open("w") as file:
        for index, (package, test, fingerprint, fails) in enumerate(verdicts):
            (failed if fails else passed).add((package, test, fingerprint))
            verdict = f'"fail","source":"run","detail":{DETAIL}' if fails else '"pass","source":"run"'
            file.write(
                f'{{"package":"example.com/shop/internal/service{package}",'
                f'"test":"TestCheckoutKeepsItsTotal/case_{test}","fingerprint":"{fingerprint:032x}",'
                f'"verdict":{verdict},"unix":{start + index}}}\n'
            )
    return len({key[:2] for key in passed & failed})


def expect(count: int, read: Callable[[str], int] = int) -> Callable[[str], None]:
    def check(output: str) -> None:
        if read(output) != count:
            raise RuntimeError(f"expected {count}, not {read(output)}")

    return check


def remover(path: Path) -> Callable[[], None]:
    return partial(shutil.rmtree, path, ignore_errors=True)


def reading(bench: Bench, baseline: Path, shape: str, verdicts: Iterator[Verdict]) -> Iterator[Comparison]:
    lines = bench.scratch / "lines.jsonl"
    flaky = write_lines(lines, verdicts)
    plain_go = Program("encoding/json and a map", [baseline, "detect", lines], check=expect(flaky))
    importing = Program(
        "truegreen journal import",
        [bench.truegreen, "journal", "import", "--json", lines],
        before=remover(bench.scratch / "cache"),
        check=expect(COUNT, lambda output: json.loads(output)["observations"]),
    )
    yield Comparison(f"Import 1M observations, {shape}", importing, plain_go, max_time_ratio=1 / 4)
    detecting = Program(
        "truegreen flakes",
        [bench.truegreen, "flakes", "--json"],
        check=expect(flaky, lambda output: len(json.loads(output)["flakes"])),
    )
    yield Comparison(f"Detect over 1M, {shape}", detecting, plain_go, 1 / 10, max_memory_ratio=1 / 4)


def recording(bench: Bench, baseline: Path) -> Iterator[Comparison]:
    client = bench.compile_c(HERE / "journal_client.c")
    encoded = bench.scratch / "encoded.jsonl"
    encoder = Program(
        "encoding/json",
        [baseline, "record", encoded, str(COUNT)],
        before=partial(encoded.unlink, missing_ok=True),
        check=expect(COUNT),
    )
    at_once = Program(
        "tg_journal_record",
        [client, str(COUNT), str(COUNT)],
        before=remover(bench.scratch / "cache"),
        check=expect(COUNT),
    )
    yield Comparison("Record 1M observations", at_once, encoder, max_time_ratio=1 / 2, rounds=5)

    # A thousand calls, so that starting the program does not hide their cost.
    one_by_one = [str(client), "1000", "1"]
    empty = bench.scratch / "empty"
    to_full = Program("to 1M observations", one_by_one, check=expect(1000))
    to_empty = Program(
        "to an empty journal",
        one_by_one,
        env={"TRUEGREEN_CACHE_DIR": str(empty)},
        before=remover(empty),
        check=expect(1000),
    )
    yield Comparison("Append one observation, 1,000 times", to_full, to_empty, max_time_ratio=2, rounds=5)


def comparisons(bench: Bench) -> Iterator[Comparison]:
    baseline = bench.compile_go(HERE / "journal_baseline.go")
    yield from reading(bench, baseline, "from repeated runs", repeated_runs(bench))
    yield from reading(bench, baseline, "nearly all distinct", distinct_lines(bench))
    yield from recording(bench, baseline)
