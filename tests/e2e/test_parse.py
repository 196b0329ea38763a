"""`truegreen parse`: files, streams, and what is common to every format."""

import csv
import json

import pytest
from conftest import REPOSITORY
from reporting import attempts, by_name, counts, kinds, parse, problems

SHARED = REPOSITORY.parent / "shared" / "data"
EVENTS = [
    {"Action": "run", "Package": "p", "Test": "TestJson"},
    {"Action": "fail", "Package": "p", "Test": "TestJson"},
    {"Action": "fail", "Package": "p"},
]
# Each has one failed test.
SAMPLES = {
    "TestText": "=== RUN   TestText\n--- FAIL: TestText (0.50s)\nFAIL\nFAIL\tp\t0.5s\n",
    "TestJson": "".join(json.dumps(event) + "\n" for event in EVENTS),
    "xml": '<?xml version="1.0"?>\n<testsuite>\n<testcase name="xml"><failure/></testcase>\n</testsuite>\n',
    "tap": "1..1\nnot ok 1 - tap\n",
    "rust": "running 1 test\ntest rust ... FAILED\n\nfailures:\n    rust\n\n"
    "test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured\n",
    "meson": '{"name": "meson", "stdout": "", "result": "FAIL", "returncode": 1}\n',
}
NOISE = """make: Entering directory
ok
ok 1 file copied
PASS
--- PASS: TestGhost (0.00s)
test ghost ... ok
{"Action": "pass", "Test": "login"}
<?xml version="1.0"?>
<config>
"""


def on_each_line(template):
    return lambda text: "".join(template.format(line) for line in text.splitlines()).encode()


SAVINGS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16 le": lambda text: ("\ufeff" + text).encode("utf-16-le"),
    "utf-16 be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "crlf": on_each_line("{}\r\n"),
    "no last newline": lambda text: text.rstrip().encode(),
    "blank lines first": lambda text: ("\n\n" + text).encode(),
    "colour": on_each_line("\x1b[32m{}\x1b(B\x1b[m\n"),
    "github": on_each_line("2030-01-31T12:00:00.1234567Z {}\n"),
    "jenkins": on_each_line("[2030-01-31T12:00:00.123Z] {}\n"),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_how_a_file_was_saved_makes_no_difference(project, saving):
    for name, text in SAMPLES.items():
        report = parse(project, SAVINGS[saving](text))
        assert (by_name(report), problems(report)) == ({name: "fail"}, [])


@pytest.mark.parametrize("order", [1, -1])
def test_formats_follow_one_another_among_noise(project, order):
    report = parse(project, NOISE + NOISE.join(list(SAMPLES.values())[::order]) + NOISE)
    assert (by_name(report), problems(report)) == (dict.fromkeys(SAMPLES, "fail"), [])


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "No such file"), ("", "empty"), (NOISE, "known format"), ("<html></html>", "known format")],
    ids=["missing", "empty", "noise", "html"],
)
def test_an_unreadable_file_is_an_error_that_names_it(project, content, cause):
    if content is not None:
        project.write("bad.txt", content)
    message = project.truegreen("parse", "bad.txt", expect=2).stderr
    assert "bad.txt" in message
    assert cause in message


def test_standard_input_and_summary(project):
    report = project.json("parse", "--summary", "-", input=SAMPLES["tap"])
    assert report == {"passed": 0, "failed": 1, "skipped": 0, "flaky": 0, "problems": []}


def test_an_endless_line_keeps_its_head_its_tail_and_the_result(project):
    text = SAMPLES["TestText"].replace("--- FAIL", f"head{'x' * 70_000_000}tail\n--- FAIL")
    report = parse(project, text)
    detail = attempts(report, "TestText")[0]["detail"]
    assert (detail[:4], detail[-4:], kinds(report)) == ("head", "tail", [])
    assert len(detail) < 20_000


def test_a_name_cannot_drive_the_terminal(project):
    output = project.truegreen("parse", "-", input="1..1\nnot ok 1 - a\x07b\n").stdout
    assert output == "fail    a\\x07b\n0 passed, 1 failed, 0 skipped, 0 flaky, 0 problems\n"


@pytest.mark.skipif(not SHARED.is_dir(), reason="the public samples are not here")
def test_public_reports_give_their_counts(project):
    with (SHARED / "reports" / "expected.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    expected = {row["file"]: (int(row["passed"]), int(row["failed"]), int(row["skipped"])) for row in rows}
    assert expected
    assert {
        name: counts(project.json("parse", SHARED / "reports" / name))[:3] for name in expected
    } == expected
