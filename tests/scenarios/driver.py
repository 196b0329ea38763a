"""Carries out scenarios through the Python binding. See README.md."""

import sys
from pathlib import Path
from typing import Any

import truegreen as tg

options: dict[str, Any] = {}


def describe_report(report: tg.Report) -> list[str]:
    counts = report.counts
    return [
        f"{counts.passed} {counts.failed} {counts.skipped} {counts.flaky} {len(report.problems)}",
        *(
            f"{t.package} {t.name} {t.outcome} {len(t.attempts)} {len(t.attempts[-1].subtests)}"
            for t in report.tests
        ),
    ]


def describe_findings(findings: tg.Findings) -> list[str]:
    return [str(findings.verdict), *(f"{item.kind} {item.subject}" for item in findings.items)]


def journal_step(journal: tg.Journal, words: list[str]) -> object:
    match words:
        case ["record", package, test, fingerprint, outcome]:
            journal.record([tg.Observation(package, test, fingerprint, tg.Outcome(int(outcome)))])
            return "ok"
        case ["load"]:
            return [f"{item.test} {item.outcome}" for item in journal.load()]
        case ["flakes"]:
            return [
                f"{f.package} {f.test} {f.passes} {f.fails} "
                f"{f.evidence[0].fingerprint} {f.evidence[0].sources[0]}"
                for f in journal.detect()
            ]
        case ["import", path]:
            return journal.import_file(path).observations
        case ["export", path]:
            return journal.export(path).observations
    return journal.compact().observations


def quarantine_step(quarantine: tg.Quarantine, operation: str, test: list[str]) -> object:
    if operation == "blocked":
        return [" ".join([package, *tests]) for package, tests in quarantine.blocked().items()]
    if operation == "contains":
        return int(quarantine.contains(test[0], test[1]))
    is_add = operation == "quarantine-add"
    changed = quarantine.add(tg.QuarantineEntry(test[0], test[1])) if is_add else quarantine.remove(*test)
    quarantine.save()
    return changed


def step(words: list[str]) -> object:
    match words:
        case ["option", name, value]:
            tg.Journal.open(**{**options, name: value}).close()
            options[name] = value
            return "ok"
        case ["parse", path]:
            return describe_report(tg.Report.read(Path(path), **options))
        case ["feed", path]:
            with tg.ReportReader(**options) as reader:
                for byte in Path(path).read_bytes():
                    reader.feed(bytes([byte]))
                return describe_report(reader.finish())
        case ["gate", code, path]:
            return describe_findings(tg.Gate(**options).judge(tg.Report.read(path, **options), int(code)))
        case ["run", *command]:
            return describe_findings(tg.run(command, **options))
        case ["fingerprint"]:
            return tg.Fingerprint.take(**options).of()
        case ["quarantine-add" | "quarantine-remove" | "contains" | "blocked" as operation, *test]:
            return quarantine_step(tg.Quarantine.open(**options), operation, test)
    return journal_step(tg.Journal.open(**options), words)


for line in sys.stdin:
    try:
        answer = step(line.rstrip("\n").split("\t"))
    except tg.Error as error:
        answer = f"error {error.status}"
    print(";".join(answer) if isinstance(answer, list) else answer, flush=True)
