"""Reading large reports, beside gotestsum and junitparser."""

import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import Bench, Comparison, Program

JUNITPARSER = """
import sys, junitparser
print(sum(not case.is_passed and not case.is_skipped
          for suite in junitparser.JUnitXml.fromfile(sys.argv[1]) for case in suite))
"""
TRACE = "    cart_test.go:41: got 12.50, want 12.49\n"


def go_events(
    bench: Bench, package: str, test: str, fails: bool, subtests: int
) -> Iterator[dict[str, object]]:
    about = {"Package": package, "Test": test}
    yield {"Action": "run", **about}
    yield {"Action": "output", **about, "Output": f"=== RUN   {test}\n"}
    for index in range(subtests):
        yield from go_events(bench, package, f"{test}/case_{index}", fails and index == 0, 0)
    for _ in range(20 if fails else bench.random.randrange(2)):
        yield {"Action": "output", **about, "Output": TRACE}
    yield {"Action": "output", **about, "Output": f"--- {'FAIL' if fails else 'PASS'}: {test} (0.01s)\n"}
    yield {"Action": "fail" if fails else "pass", **about, "Elapsed": 0.01}


def write_go_json(bench: Bench, path: Path) -> int:
    """Returns how many tests failed. The first test of each package does."""
    failed = 0
    with path.open("w") as file:
        while file.tell() < 100_000_000:
            package = f"example.com/shop/internal/service{bench.random.getrandbits(48):x}"
            events: list[dict[str, object]] = [{"Action": "start", "Package": package}]
            for index in range(100):
                subtests = bench.random.choice([0, 0, 0, 5])
                events += go_events(bench, package, f"TestCheckoutKeepsItsTotal{index}", index == 0, subtests)
            events.append({"Action": "output", "Package": package, "Output": f"FAIL\t{package}\t1.0s\n"})
            events.append({"Action": "fail", "Package": package, "Elapsed": 1})
            for event in events:
                time = f"2030-01-31T12:00:00.{bench.random.randrange(10**9):09}Z"
                file.write(json.dumps({"Time": time, **event}, separators=(",", ":")) + "\n")
            failed += 1
    return failed


def write_junit(bench: Bench, path: Path) -> int:
    """Returns how many tests failed."""
    failed = 0
    with path.open("w") as file:
        file.write('<?xml version="1.0" encoding="utf-8"?>\n<testsuites>\n')
        while file.tell() < 50_000_000:
            name = f"tests.shop.test_service{bench.random.getrandbits(32):x}"
            file.write(f'<testsuite name="{name}" tests="500">\n')
            for index in range(500):
                fails = bench.random.random() < 0.01
                failed += fails
                ending = (
                    f'><failure message="totals differ">{TRACE * 20}</failure></testcase>' if fails else "/>"
                )
                file.write(
                    f'<testcase classname="{name}" name="test_total[case_{index}]" time="0.012"{ending}\n'
                )
            file.write("</testsuite>\n")
        file.write("</testsuites>\n")
    return failed


def parsing(bench: Bench, path: Path, failed: int, *flags: str) -> Program:
    return Program(
        " ".join(["truegreen parse", *flags]),
        [bench.truegreen, "parse", *flags, path],
        check=says(f'"failed":{failed},'),
    )


def says(words: str) -> Callable[[str], None]:
    def check(output: str) -> None:
        if words not in output:
            raise RuntimeError(f"expected {words} in {output[:200]}")

    return check


def comparisons(bench: Bench) -> Iterator[Comparison]:
    client = bench.compile_c(Path(__file__).with_name("reports_client.c"))

    def both_ways(title: str, path: Path, failed: int, peer: Program) -> Iterator[Comparison]:
        yield Comparison(title, parsing(bench, path, failed, "--json", "--summary"), peer, 1 / 8)
        library = Program("tg_report_read", [client, path], check=says(f'"failed":{failed},'))
        yield Comparison(f"{title}, through the C API", library, peer, 1 / 8)

    events = bench.scratch / "events.jsonl"
    failed = write_go_json(bench, events)
    words = ["gotestsum", "--format=pkgname", "--hide-summary=all", "--raw-command", "--", "cat", str(events)]
    yield from both_ways(
        "100 MB of go test -json", events, failed, Program("gotestsum", words, check=says("DONE"))
    )

    junit = bench.scratch / "junit.xml"
    failed = write_junit(bench, junit)
    peer = Program("junitparser", [sys.executable, "-c", JUNITPARSER, junit], check=says(str(failed)))
    yield from both_ways("50 MB of JUnit", junit, failed, peer)
    yield Comparison(
        "50 MB of JUnit, listing every test", parsing(bench, junit, failed, "--json"), peer, 1 / 2
    )
