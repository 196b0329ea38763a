"""Linearizability beside Porcupine.

A file of histories is 64-bit integers. Each history is its kind and its length, and each call is its start,
its end, the value written (-1 for a read), its limit, how many values it read, and those values.
"""

import subprocess
from array import array
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

from harness import Bench, Comparison, Program

KINDS = {"log": 1, "register": 2}
FOLDER = Path(__file__).parent


def history(random: Random, kind: str, length: int, clients: int, fault_odds: float = 0) -> "array[int]":
    """Each client calls back to back, and each call takes effect at some moment between its ends."""
    clocks = [0] * clients
    calls = []
    for number in range(length - 1):
        started = clocks[number % clients] + 1 + int(random.random() * 20)
        ended = clocks[number % clients] = started + 1 + int(random.random() * 200)
        moment = started + random.random() * (ended - started)
        if random.random() < fault_odds:
            moment += random.uniform(-400, 400)
        calls.append((moment, started, ended))
    calls.sort()

    words = array("q", [KINDS[kind], length])
    log: list[int] = []
    for number, (_, started, ended) in enumerate(calls):
        if random.random() < 0.5:
            log.append(number)
            words.extend((started, ended, number, 0, 0))
        else:
            limit = 1 if kind == "register" else 1 + int(random.random() * 5)
            words.extend((started, ended, -1, limit, min(limit, len(log)), *log[-limit:]))
    final = log[-1:] if kind == "register" else log
    words.extend((max(clocks) + 1, max(clocks) + 2, -1, 0, len(final), *final))
    return words


def save(bench: Bench, name: str, histories: Iterator["array[int]"]) -> Path:
    path = bench.scratch / name
    with path.open("wb") as file:
        for words in histories:
            words.tofile(file)
    return path


def answers_are(allowed: str, count: int) -> Callable[[str], None]:
    def check(output: str) -> None:
        if len(output) != count or set(output) - set(allowed):
            raise RuntimeError(f"{count} linearizable histories got the answers {output}")
        if "?" in output:
            print(f"  Porcupine gave up on {output.count('?')} of {count} after 2 s each: it is slower still")

    return check


def require_agreement(bench: Bench, ours: Path, peer: Path) -> None:
    for kind in KINDS:
        small = (history(bench.random, kind, bench.random.randint(4, 16), 3, 0.2) for _ in range(5000))
        histories = save(bench, "small", small)
        answers: list[str] = []
        for program in (ours, peer):
            bench.measure(Program(program.name, [program], stdin=histories, check=answers.append))
        if answers[0] != answers[1] or set(answers[0]) != {"y", "n"}:
            raise RuntimeError(f"we and Porcupine disagree on small histories of a {kind}")
        print(
            f"Agrees with Porcupine on 5,000 small {kind} histories, {answers[0].count('n')} of them faulty"
        )


def comparisons(bench: Bench) -> Iterator[Comparison]:
    ours = bench.compile_c(FOLDER / "linearizability.c")
    peer = bench.scratch / "porcupine"
    subprocess.run(["go", "build", "-o", peer, "."], cwd=FOLDER / "porcupine", check=True)
    require_agreement(bench, ours, peer)

    for kind, count in (("log", 4), ("register", 400)):
        path = save(bench, kind, (history(bench.random, kind, 1000, 8) for _ in range(count)))
        yield Comparison(
            f"Linearizability of {count} histories of a {kind}, 1,000 operations by 8 clients each",
            Program("tg_history_check", [ours], stdin=path, check=answers_are("y", count)),
            Program("Porcupine", [peer], stdin=path, check=answers_are("y?", count)),
            max_time_ratio=1 / 100,
            rounds=1,
        )

    for kind in KINDS:
        whole = save(bench, "whole", iter([history(bench.random, kind, 1_000_000, 8)]))
        parts = save(bench, "parts", iter([history(bench.random, kind, 100_000, 8)] * 10))
        yield Comparison(
            f"Linearizability of a {kind} of 1M operations, beside ten of 100,000",
            Program("1 x 1,000,000", [ours], stdin=whole, check=answers_are("y", 1)),
            Program("10 x 100,000", [ours], stdin=parts, check=answers_are("y", 10)),
            max_time_ratio=2,
        )
