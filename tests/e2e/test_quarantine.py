"""`quarantine`, and its file as people edit it."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import REPOSITORY

FORMATS = REPOSITORY / "tests" / "fixtures" / "formats"
FILE = ".truegreen/flaky-tests.json"


def listed(project):
    return json.loads(project.truegreen("quarantine", "list", "--json").stdout)


def with_field(text):
    return f'{{"version": 1, "tests": [\n{{"package": "p", "test": "T", {text}}}]}}'


def test_add_update_and_remove(project):
    project.truegreen("quarantine", "remove", "p", "TestA")
    assert list(project.root.iterdir()) == []
    project.truegreen(
        "quarantine", "add", "p", "TestA", "--note", "slow", "--owner", "web", "--expires", "2d"
    )
    project.truegreen("quarantine", "add", "p", "TestA", "--ticket", "T-1", "--variant", "os=linux")
    [entry] = listed(project)["tests"]
    assert (entry["note"], entry["owner"], entry["ticket"]) == ("slow", "web", "T-1")
    assert entry["variant"] == {"os": "linux"}
    assert entry["expires_unix"] == pytest.approx(time.time() + 2 * 86400, abs=600)
    project.truegreen("quarantine", "add", "p", "TestA", "--expires", "2001-02-03")
    assert "2001-02-03 (expired)" in project.truegreen("quarantine", "list").stdout
    project.truegreen("quarantine", "remove", "p", "TestA")
    assert listed(project) == {"tests": [], "blocked": {}}


@pytest.mark.parametrize("flags", [["--expires", "14"], ["--expires", ""], ["--variant", "race"]])
def test_a_bad_flag_adds_nothing(project, flags):
    project.truegreen("quarantine", "add", "p", "TestA", *flags, expect=2)
    assert not (project.root / FILE).exists()


def test_concurrent_adds_lose_nothing_and_leave_one_file(project):
    names = [f"Test{number:02}" for number in range(16)]
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(lambda name: project.truegreen("quarantine", "add", "p", name), names))
    assert listed(project)["blocked"] == {"p": names}
    assert [path for path in project.root.rglob("*") if path.is_file()] == [project.root / FILE]


@pytest.mark.parametrize(
    ("sample", "place"), [("assay/flaky-tests.json", ".assay/flaky-tests.json"), ("quarantine-1.json", FILE)]
)
def test_a_stored_file_opens_whole_and_is_saved_as_it_was(project, sample, place):
    original = (FORMATS / sample).read_text()
    path = project.write(place, original)
    project.truegreen("quarantine", "add", "a", "TestFirst")
    assert json.loads(path.read_text())["tests"][0].keys() == {"package", "test", "addedUnix"}
    project.truegreen("quarantine", "remove", "a", "TestFirst")
    assert path.read_text() == original


def test_a_file_from_a_windows_editor_reads_the_same(project):
    original = (FORMATS / "quarantine-1.json").read_text()
    path = project.write(FILE, original)
    expected = listed(project)
    path.write_text("\ufeff" + original, newline="\r\n")
    assert listed(project) == expected


def test_assays_empty_list_is_empty(project):
    project.write(FILE, '{"version": 1, "tests": null}')
    assert listed(project)["tests"] == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not valid JSON"),
        ('{"version": 1, "tests": [', "not valid JSON"),
        ('{"version": 1, "tests": [{"package": "p", "test": "T"}', "not valid JSON"),
        ("[]", "not a JSON object"),
        ('{"tests": []}', '"version": 1'),
        ('{"tests": 7, "version": 2}', "version 2"),
        ('{"version": 1, "tests": []} {}', "more after"),
        ('{"version": 1, "tests": [], "tests": []}', "twice"),
        ('{"version": 1, "tests": {}}', "must be a list"),
        ('{"version": 1, "tests": [{"package": "p"}]}', '"test"'),
        ('{\n<<<<<<< HEAD\n"version": 1}', "merge conflict"),
        (with_field('"expires": "next week"'), "near line 2"),
        (with_field('"expiresUnix": true'), "must be a date"),
        (with_field('"expiresUnix": 1900000000000'), "must be a date"),
        (with_field('"expiry": "2030-01-01"'), "not a field"),
        (with_field('"variant": "race=true"'), "must be an object"),
        (with_field('"variant": {"race": true}'), "in quotes"),
        (with_field('"x": [01]'), "not valid JSON"),
        (with_field('"x": ' + "[" * 5000 + "]" * 5000), "nested"),
        (with_field('"note": "a",'), "not valid JSON"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_file_that_does_not_parse_is_an_error_and_is_kept(project, text, cause):
    path = project.write(FILE, text)
    message = project.truegreen("quarantine", "add", "p", "TestA", expect=2).stderr
    assert FILE in message
    assert cause in message
    assert path.read_text() == text
