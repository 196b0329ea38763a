"""JUnit XML: its dialects, and the ways in which it comes damaged."""

import sys

import pytest
from reporting import attempts, by_name, counts, kinds, outcomes, parse, problems

PASS = '<testcase classname="c" name="a"/>'
FAIL = '<testcase classname="c" name="a"><failure message="no"/></testcase>'


def suite(cases, attributes=""):
    return f'<testsuite name="s" {attributes}>{cases}</testsuite>'


def test_pytest(project):
    project.write("pkg/test_unimportable.py", "import no_such_module")
    project.write(
        "pkg/test_a.py",
        """
        import pytest

        @pytest.fixture
        def leaky():
            yield
            raise OSError("teardown")

        class TestSuite:
            @pytest.mark.parametrize("text", ["a::b/c.py"])
            def test_passes(self, text): ...

        def test_twice(leaky): assert not "call"

        @pytest.mark.xfail
        def test_expected(): assert False

        def test_interrupts(): raise KeyboardInterrupt
        """,
    )
    flags = ["--continue-on-collection-errors", "--junitxml=junit.xml", "-p", "no:randomly"]
    project.execute(sys.executable, "-m", "pytest", *flags, expect=2)
    report = project.json("parse", "junit.xml")
    assert outcomes(report) == {
        ("pkg.test_a.TestSuite", "test_passes[a::b/c.py]"): "pass",
        ("pkg.test_a", "test_twice"): "fail",
        ("pkg.test_a", "test_expected"): "skip",
    }
    assert problems(report) == [("incomplete", ""), ("outside_test", "pkg.test_unimportable")]
    (twice,) = attempts(report, "test_twice")
    assert "call" in twice["detail"]
    assert "teardown" in twice["detail"]
    assert not any(test.get("ambiguous") for test in report["tests"])


@pytest.mark.parametrize("cases", [PASS + FAIL, FAIL + PASS, PASS + FAIL + PASS])
def test_a_repeated_name_is_no_flake(project, cases):
    report = parse(project, suite(cases))
    assert counts(report) == (0, 1, 0, 0)
    assert report["tests"][0]["ambiguous"]


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("><flakyFailure/><flakyError/>", ["fail", "fail", "pass"]),
        ("><error/><rerunError/><rerunFailure/>", ["fail", "fail", "fail"]),
        ("><failure/><failure/>", ["fail"]),
        ("><skipped/><error/>", ["fail"]),
        ('><failure type="test timeout"/>', ["timeout"]),
        ('><skipped type="todo"/><failure/>', ["skip"]),
        ('status="notrun">', ["skip"]),
        ('status="run" result="skipped">', ["skip"]),
        ('status="FAILED">', ["fail"]),
        ("><system-out><![CDATA[<failure/>]]></system-out>", ["pass"]),
    ],
)
def test_the_attempts_of_a_case(project, case, expected):
    report = parse(project, suite(f'<testcase name="a" {case}</testcase>'))
    assert [attempt["outcome"] for attempt in attempts(report, "a")] == expected
    assert list(outcomes(report)) == [("s", "a")]


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        (suite(PASS, 'failures="1"'), ["outside_test"]),
        (f'<testsuites errors="1">{suite(PASS)}</testsuites>', ["outside_test"]),
        (f"""<testsuites>{suite(FAIL)}{suite("", 'errors="1"')}</testsuites>""", ["outside_test"]),
        (suite(PASS + '<error message="setup"/>'), ["outside_test"]),
        (suite("", 'tests="3"'), ["incomplete"]),
        (suite(PASS, 'tests="7" skipped="2"'), []),
        (suite(FAIL, 'tests="0" failures="4"'), []),
        ("<testsuites/>", []),
    ],
)
def test_totals_and_failures_outside_cases(project, document, expected):
    assert kinds(parse(project, document)) == expected


def test_a_cut_anywhere_shows_and_passes_no_open_case(project):
    whole = suite(FAIL)
    for size in range(len("<testsuite "), len(whole), 5):
        report = parse(project, whole[:size])
        assert (kinds(report), report["passed"]) == (["incomplete"], 0), whole[:size]


def test_bytes_that_xml_forbids(project):
    detail = (
        b"\x1b[31mred&#27;[0m &#x1B;[1mbold \x00 &#0; &#55357; \xff \xef\xbf\xbf end" + "é".encode() * 300
    )
    document = suite(f'<testcase name="a"><failure>DETAIL</failure></testcase>{PASS}').encode()
    report = parse(project, document.replace(b"DETAIL", detail))
    assert (counts(report), problems(report)) == ((1, 1, 0, 0), [])
    kept = report["tests"][0]["attempts"][0]["detail"]
    assert kept.startswith("red bold")
    assert kept.endswith(" end" + "é" * 300)


def test_a_declared_encoding(project):
    document = '<?xml version="1.0" encoding="windows-1252"?>' + suite('<testcase name="é€"/>')
    assert by_name(parse(project, document.encode("cp1252"))) == {"é€": "pass"}


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ('<!DOCTYPE testsuite [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]>' + suite("&b;"), "entities"),
        ("<testsuite>" * 1000, "nests"),
    ],
    ids=["entities", "depth"],
)
def test_what_could_grow_without_bound_is_refused(project, document, cause):
    project.write("bomb.xml", document)
    message = project.truegreen("parse", "bomb.xml", expect=2).stderr
    assert "bomb.xml" in message
    assert cause in message


def test_in_a_large_file_only_real_cases_count_and_damage_has_its_line(project):
    def case(body="", name="t"):
        return f'<testcase classname="c" name="{name}">{body}</testcase>'

    fake = case(name="fake") * 9
    bodies = ["", "\n  ", f"<failure><![CDATA[{fake}]]></failure>", f"<!-- {fake} -->", "<skipped/>"]
    names = ["plain", "a &amp; b", "it's > 1", "two\nlines"]
    cases = "".join(case(bodies[n % 5], f"{names[n % 4]} {n}") + "\n" for n in range(5000))
    report = parse(project, suite(cases) + suite(case(name="second document")))
    assert counts(report) == (3001, 1000, 1000, 0)
    assert {test["test"] for test in report["tests"][4000:4004]} == {
        "plain 4000",
        "a & b 4001",
        "it's > 1 4002",
        "two lines 4003",
    }
    line = cases.count("\n") + 1
    assert f"line {line}:" in parse(project, suite(cases + "<a b>"))["problems"][0]["message"]
