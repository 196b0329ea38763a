"""`flakes` and `journal`, and the journal's files when things go wrong."""

import json
import shlex
import shutil
import stat
import subprocess

import pytest
from conftest import COMMAND, REPOSITORY, Project

FORMATS = REPOSITORY / "tests" / "fixtures" / "formats"


def line(verdict, test="TestA", **fields):
    row = {"package": "p", "test": test, "fingerprint": "f", "verdict": verdict, "source": "run", "unix": 100}
    return json.dumps(row | fields) + "\n"


FLAKE = line("pass") + line("pass") + line("fail", detail="token=hunter2", unix=200)


def load(project, content):
    path = project.state / "lines.jsonl"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return json.loads(project.truegreen("journal", "import", "--json", path).stdout)


def counts(project):
    return {
        flake["test"]: (
            sum(one["passes"] for one in flake["evidence"]),
            sum(one["fails"] for one in flake["evidence"]),
        )
        for flake in project.json("flakes")["flakes"]
    }


def export(project, *flags):
    return project.truegreen("journal", "export", *flags).stdout


def journal_file(project):
    [path] = project.cache.glob("*/journal.jsonl")
    return path


def in_private_mounts(project, script):
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True, check=False).returncode != 0:
        pytest.skip("mount namespaces are not allowed here")
    project.cache.mkdir(exist_ok=True)
    project.env["TG"] = COMMAND
    return project.execute("unshare", "-rm", "sh", "-ec", script)


def test_assays_journal_is_imported_unchanged(project):
    project.truegreen("journal", "import", FORMATS / "assay" / "journal.jsonl")
    [flake] = project.json("flakes")["flakes"]
    assert (flake["package"], flake["test"]) == ("example.com/shop/cart", "TestTotal")
    assert flake["evidence"] == [
        {
            "fingerprint": "9f2c",
            "passes": 1,
            "fails": 2,
            "sources": ["hunt", "run"],
            "first_unix": 1700000000,
            "last_unix": 1700000200,
            "suspected": False,
            "detail": "got <nil>\n",
        }
    ]


def test_a_version_1_journal_opens_whole(project):
    load(project, line("pass"))
    shutil.copytree(FORMATS / "journal-1", journal_file(project).parent, dirs_exist_ok=True)
    assert export(project, "--details") == (FORMATS / "export-1.jsonl").read_text()
    assert counts(project) == {"TestTotal": (1, 2), "TestTax/zero": (3, 1)}
    for known in (FORMATS / "export-1.jsonl", FORMATS / "assay" / "journal.jsonl"):
        assert load(project, known.read_bytes())["observations"] == 0


def test_a_later_version_is_refused_and_left_alone(project):
    load(project, FLAKE)
    later = journal_file(project).read_text().replace('"truegreen_journal":1', '"truegreen_journal":2')
    journal_file(project).write_text(later)
    for words in (["flakes"], ["journal", "compact"], ["journal", "import", project.state / "lines.jsonl"]):
        assert "version 2" in project.truegreen(*words, expect=2).stderr
    assert journal_file(project).read_text() == later


def test_a_damaged_header_costs_no_observation(project):
    load(project, FLAKE)
    journal_file(project).write_text(journal_file(project).read_text()[30:])
    assert project.json("flakes")["malformed_lines"] == 1
    load(project, line("fail"))
    assert counts(project) == {"TestA": (2, 2)}


def test_nothing_is_counted_twice(project):
    assert load(project, FLAKE)["observations"] == 3
    own = export(project)
    project.truegreen("journal", "compact")
    for again in (FLAKE, own, "\ufeff" + FLAKE.replace("\n", "\r\n\r\n"), journal_file(project).read_text()):
        totals = load(project, again)
        assert (totals["observations"], totals["duplicates"], totals["malformed_lines"]) == (0, 3, 0)
    assert load(project, FLAKE + line("pass"))["observations"] == 1
    assert counts(project) == {"TestA": (3, 1)}


def test_successive_exports_add_only_what_is_new_in_both_directions(project, tmp_path):
    other = Project(tmp_path / "other")
    load(project, FLAKE)
    load(other, line("pass"))
    load(other, export(project))
    load(project, line("fail", unix=300))
    project.truegreen("journal", "compact")
    load(other, export(project))
    load(project, export(other))
    assert counts(project) == counts(other) == {"TestA": (3, 2)}


def test_two_workspaces_never_mix(project, tmp_path):
    load(project, FLAKE)
    assert project.json("flakes", cwd=project.state)["flakes"] == []
    assert project.json("flakes", "--no-cache")["flakes"] == []
    assert project.json("flakes", "--cache-dir", tmp_path / "elsewhere")["flakes"] == []
    assert not (tmp_path / "elsewhere").exists()


def test_an_export_has_a_line_for_each_observation_and_no_secrets(project):
    load(project, FLAKE)
    project.truegreen("journal", "compact")
    assert [json.loads(row)["verdict"] for row in export(project).splitlines()] == ["pass", "pass", "fail"]
    assert len(json.loads(export(project, "--json"))["observations"]) == 3
    assert "hunter2" not in export(project) + project.truegreen("flakes").stdout
    export(project, "--details", "out.jsonl")
    assert "hunter2" in (project.root / "out.jsonl").read_text()
    assert stat.S_IMODE((project.root / "out.jsonl").stat().st_mode) == 0o600
    assert "outside" in project.truegreen("journal", "export", journal_file(project), expect=2).stderr


def test_a_journal_can_be_piped_into_itself(project):
    load(project, FLAKE * 2000)
    done = project.execute("sh", "-c", '"$0" journal export | "$0" journal import -', COMMAND)
    assert "6000 already" in done.stdout


def test_malformed_lines_and_skips_are_counted_and_the_rest_is_kept(project):
    bad = [
        "junk\n",
        "[]\n",
        line("ok"),
        line("pass", unix="now"),
        line("pass", test=""),
        line("pass")[:-9] + "\n",
    ]
    totals = load(project, "".join(bad) + line("skip") + line("fail", detail="a" + "é" * 2**20 + "z") + FLAKE)
    assert (totals["observations"], totals["skips"], totals["malformed_lines"]) == (4, 1, 6)
    assert "6 malformed lines" in project.truegreen("journal", "import", project.state / "lines.jsonl").stderr
    detail = json.loads(export(project, "--details").splitlines()[0])["detail"]
    assert (detail[0], detail[-1]) == ("a", "z")
    assert len(detail.encode()) <= 65536


def test_a_line_past_the_limit_is_skipped_and_an_endless_one_is_refused(project):
    totals = load(project, line("pass") + "x" * (65 << 20) + "\n" + line("fail"))
    assert (totals["observations"], totals["malformed_lines"]) == (2, 1)
    assert "limit" in project.truegreen("journal", "import", "/dev/zero", expect=2).stderr


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"<xml/>\n", "line 1: it is not one JSON object"),
        (FLAKE.encode("utf-16"), "UTF-16"),
        (b"{}", "package"),
    ],
)
def test_a_file_with_no_observation_is_an_error(project, content, cause):
    (project.root / "bad.jsonl").write_bytes(content)
    message = project.truegreen("journal", "import", "bad.jsonl", expect=2).stderr
    assert "bad.jsonl" in message
    assert cause in message
    assert not project.cache.exists()


def test_the_advice_is_a_command_that_works_for_a_hostile_name(project):
    name = "-Test'$(touch x)"
    load(project, "".join(line(verdict, test) for verdict in ("pass", "fail") for test in (name, "Z\x1b[2J")))
    text = project.truegreen("flakes").stdout
    assert "\x1b" not in text
    project.truegreen(*shlex.split(text.splitlines()[-1])[1:])
    assert [flake["quarantined"] for flake in project.json("flakes")["flakes"]] == [True, False]


def test_a_full_disk_loses_nothing(project):
    project.write("small", FLAKE)
    project.write("large", line("pass") * 20000)
    done = in_private_mounts(
        project,
        """mount -t tmpfs -o size=256k none "$TRUEGREEN_CACHE_DIR"
        "$TG" journal import small >&2
        "$TG" journal import large && exit 1
        cat /dev/zero > "$TRUEGREEN_CACHE_DIR/filler" 2> /dev/null || true
        "$TG" journal compact && exit 1
        "$TG" journal export | wc -l
        mount -o remount,size=16m "$TRUEGREEN_CACHE_DIR"
        "$TG" journal import large >&2
        "$TG" journal export | wc -l""",
    )
    assert done.stdout.split() == ["3", "20003"]
    assert done.stderr.count("journal.jsonl: No space left on device") == 2


def test_a_compaction_with_no_room_neither_fails_the_append_nor_is_retried(project):
    # The second part passes the threshold, and the third would find room to compact.
    for part, size in enumerate((2500, 1500, 100)):
        project.write(f"part{part}", "".join(line("pass", f"{part}{i // 2:01000}") for i in range(size)))
    done = in_private_mounts(
        project,
        """mount -t tmpfs -o size=5m none "$TRUEGREEN_CACHE_DIR"
        "$TG" journal import part0 >&2
        "$TG" journal import part1 >&2
        mount -o remount,size=16m "$TRUEGREEN_CACHE_DIR"
        "$TG" journal import part2 >&2
        "$TG" journal export | wc -l
        cat "$TRUEGREEN_CACHE_DIR"/*/journal.jsonl | wc -l
        ls "$TRUEGREEN_CACHE_DIR"/*""",
    )
    assert done.stdout.split() == ["4100", "4101", "journal.jsonl", "journal.lock", "journal.receipts"]


def test_a_read_only_cache_can_be_read(project):
    load(project, FLAKE)
    project.write("more", line("fail"))
    done = in_private_mounts(
        project,
        """mount --bind -o ro "$TRUEGREEN_CACHE_DIR" "$TRUEGREEN_CACHE_DIR"
        "$TG" journal import more && exit 1
        "$TG" flakes --json""",
    )
    assert "Read-only file system" in done.stderr
    assert json.loads(done.stdout)["flakes"][0]["evidence"][0]["fails"] == 1
