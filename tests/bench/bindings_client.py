"""The work of bindings_client.c, through the Python binding."""

import sys

from truegreen import Journal, Observation, Outcome, Report

NAMES = 1000
BATCH = 10000


def count_flakes(count: int) -> int:
    packages = [f"example.com/shop/internal/service{index}" for index in range(NAMES)]
    tests = [f"TestCheckoutKeepsItsTotal/case_{index}" for index in range(NAMES)]
    fingerprint, passed, failed = "0123456789abcdef0123456789abcdef", Outcome.PASS, Outcome.FAIL
    with Journal.open() as journal:
        for done in range(0, count, BATCH):
            journal.record(
                Observation(
                    packages[index // NAMES // 2 % NAMES],
                    tests[index % NAMES],
                    fingerprint,
                    passed if index % 100000 else failed,
                )
                for index in range(done, done + BATCH)
            )
        return len(journal.detect())


def measure_failures(path: str) -> int:
    with Report.read(path) as report:
        return sum(len(test.name) for test in report.tests if test.outcome is Outcome.FAIL)


if __name__ == "__main__":
    print(count_flakes(int(sys.argv[2])) if sys.argv[1] == "journal" else measure_failures(sys.argv[2]))
