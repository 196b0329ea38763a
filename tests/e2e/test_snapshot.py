"""Snapshots of files, and how they are stored and compared."""

import gzip
import hashlib
import json
import os
import pty
import re
import shutil
import subprocess
import tempfile
import threading
from pathlib import Path

import pytest
from conftest import COMMAND
from machine import Machine, needs_root, subjects


@pytest.fixture
def machine(project):
    return Machine(project)


def rewrite_in_place(path):
    times = path.stat()
    path.write_text(path.read_text().upper())
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))


def retarget(link):
    link.unlink()
    link.symlink_to("nowhere")


def make_directory_of(path):
    path.unlink()
    path.mkdir()


@pytest.mark.parametrize("flags", [[], ["--quick"]], ids=["full", "quick"])
@pytest.mark.parametrize(
    ("name", "change", "verb"),
    [
        ("file", rewrite_in_place, "changed"),
        ("file", lambda path: path.chmod(0o4755), "changed"),
        ("file", lambda path: os.setxattr(path, "user.note", b"x"), "changed"),
        ("file", make_directory_of, "changed"),
        ("file", Path.unlink, "removed"),
        ("link", retarget, "changed"),
        ("folder", lambda path: path.chmod(0o700), "changed"),
        ("folder/empty", Path.mkdir, "added"),
        ("fifo", os.mkfifo, "added"),
    ],
)
def test_each_kind_of_change_is_one_finding(machine, name, change, verb, flags):
    machine.take("a")
    change(machine.tree / name)
    [finding] = machine.json("check", "a", *flags, expect=1)["findings"]
    assert (finding["subject"], finding["message"]) == (str(machine.tree / name), verb)


@needs_root
def test_a_new_owner_is_a_change(machine):
    machine.take("a")
    os.chown(machine.tree / "file", 12345, -1)
    assert "owner=12345:" in machine.run("check", "a", expect=1).stdout


def test_an_attributes_value_is_compared_and_not_shown(machine):
    os.setxattr(machine.tree / "file", "user.note", b"first-secret")
    machine.take("a")
    os.setxattr(machine.tree / "file", "user.note", b"other-secret")
    report = machine.run("check", "a", expect=1).stdout
    assert "xattrs=user.note (xattrs differ)" in report
    assert "-secret" not in report + machine.stored("a")


def test_timestamps_and_rewrites_alone_are_no_change(machine):
    machine.take("a")
    os.utime(machine.tree / "folder", (1, 1))
    (machine.tree / "file").unlink()
    (machine.tree / "file").write_text("text\n")
    assert machine.json("check", "a")["findings"] == []


@pytest.mark.parametrize("size", [0, 65535, 65536, 65537, 200_000])
def test_the_whole_file_is_hashed(machine, size):
    content = os.urandom(size)
    (machine.tree / "file").write_bytes(content)
    machine.take("sha", "--sha256")
    assert hashlib.sha256(content).hexdigest() in machine.stored("sha")
    machine.take("a")
    (machine.tree / "file").write_bytes(content[:-1] + bytes([content[-1] ^ 1 if size else 0]))
    assert subjects(machine.json("check", "a", expect=1)) == [str(machine.tree / "file")]


def test_links_are_not_followed_unless_named(machine):
    outside = machine.project.write("outside/file", "one").parent
    (machine.tree / "door").symlink_to(outside)
    machine.take("a")
    machine.run("take", "named", "--domain=files", "--path", machine.tree / "door")
    (outside / "file").write_text("two")
    machine.run("check", "a")
    assert subjects(machine.json("check", "named", expect=1)) == [str(outside / "file")]


def test_another_filesystem_is_not_entered(machine):
    machine.run("take", "a", "--domain=files", "--path=/dev")
    items = {row[0]: row[1] for row in json.loads(machine.stored("a"))["domains"]["files"]["items"]}
    assert items["/dev/pts"] == "another filesystem"
    assert items["/dev/zero"].startswith("character-device")
    assert "/dev/pts/ptmx" not in items


def test_any_bytes_may_be_in_a_name(machine):
    names = [b"\xff", b"\xfe", b"%FF", b"a\nb", b'"\\', "é".encode(), b"\x1b[31m", b"folder-2", b"folder.d"]
    paths = [machine.tree / os.fsdecode(name) for name in names]
    for path in paths:
        path.write_text("one")
    machine.take("a")
    machine.run("check", "a")
    for path in paths:
        path.write_text("two")
    assert machine.json("check", "a", expect=1)["changed"] == len(names)
    assert "\x1b" not in machine.run("check", "a", expect=1).stdout


def test_files_may_vanish_during_the_walk(machine):
    done = threading.Event()

    def churn():
        while not done.is_set():
            for number in range(20):
                (machine.tree / "busy" / str(number)).mkdir(parents=True)
                (machine.tree / "busy" / str(number) / "file").write_text("x")
            shutil.rmtree(machine.tree / "busy")

    thread = threading.Thread(target=churn)
    thread.start()
    try:
        for _ in range(10):
            machine.take("a")
            assert '"unreadable"' not in machine.stored("a")
    finally:
        done.set()
        thread.join()


def test_nested_paths_count_each_file_once(machine):
    machine.take("a", "--path", machine.tree / "folder")
    (machine.tree / "folder" / "inner").write_text("other")
    assert subjects(machine.json("check", "a", expect=1)) == [str(machine.tree / "folder" / "inner")]


def test_a_path_that_never_exists_gets_a_warning(machine):
    machine.take("a", "--path", machine.tree.parent / "typo")
    assert subjects(machine.json("check", "a"), "warning") == [str(machine.tree.parent / "typo")]


def test_contents_are_kept_only_on_request(machine):
    (machine.tree / "app.conf").write_text("a\nport=1\n")
    (machine.tree / "password").write_text("hunter2")
    machine.take("a", "--content", "*.conf")
    (machine.tree / "app.conf").write_text("a\nport=2\n")
    (machine.tree / "password").write_text("hunter3")
    (machine.tree / "file").unlink()
    report = machine.run("check", "a", expect=1).stdout
    assert report.count("--- before/files\n+++ after/files\n") == 1
    assert " a\n-port=1\n+port=2\n" in report
    assert "hunter" not in report + machine.stored("a")
    assert not re.search("[0-9a-f]{32}", report)


def test_the_settings_ignore_allow_back_and_accept(machine):
    machine.project.write(
        ".truegreen/config.toml",
        f"""
        ignore = ["*.log", "files:{machine.tree}/folder"]
        watch = ["{machine.tree}/folder/inner", "__pycache__"]
        [[accept]]
        kind = "state-files"
        subject = "*/file"
        reason = "known"
        """,
    )
    machine.take("a")
    for name in ("x.log", "folder/other", "folder/inner", "__pycache__", ".pytest_cache", "file"):
        (machine.tree / name).write_text("new")
    result = machine.json("check", "a", expect=1)
    assert subjects(result) == [str(machine.tree / name) for name in ("__pycache__", "folder/inner")]
    assert subjects(result, "warning") == [str(machine.tree / "file")]
    machine.run("check", "a", "--report-only")
    machine.run("check", "a", "--ignore=__pycache__", "--ignore=inner", expect=1)


def test_a_store_beneath_the_watched_path_is_no_change(machine):
    store = ["--dir", machine.tree / "new" / "store"]
    machine.take("a", *store)
    machine.take("b", *store)
    machine.run("diff", "a", "b", *store)
    machine.run("check", "a", *store)


@pytest.mark.parametrize("flags", [["--sha256"], ["--domain=sysctl"], ["--path=/etc/passwd"], ["--ignore=x"]])
def test_different_scopes_are_never_clean_and_nothing_is_removed(machine, flags):
    machine.take("a", *flags)
    machine.take("b")
    result = machine.json("diff", "a", "b", expect=2)
    assert [finding["kind"] for finding in result["findings"]] == ["scope"]


@needs_root
def test_what_a_user_cannot_read():
    with tempfile.TemporaryDirectory() as scratch:
        base = Path(scratch)
        os.chown(base, 65534, 65534)
        command = shutil.copy(COMMAND, base)
        (base / "tree" / "closed").mkdir(parents=True, mode=0o700)
        (base / "tree" / "closed" / "inner").touch()
        (base / "tree" / "private").touch(mode=0o600)

        def run(user, *words):
            environment = {"TMPDIR": scratch, "PATH": os.environ["PATH"]}
            identity = {"user": user, "group": user, "extra_groups": []}
            words = [command, "snapshot", *words, "--json"]
            return json.loads(
                subprocess.run(
                    words, cwd=base, env=environment, stdout=subprocess.PIPE, check=False, **identity
                ).stdout
            )

        theirs = run(65534, "take", "a", "--domain=files", "--domain=sysctl", "--path=tree")["file"]
        result = run(65534, "check", "a")
        assert result["verdict"] == "green"
        assert {f"{base}/tree/closed", f"{base}/tree/private"} <= set(subjects(result, "note"))
        assert subjects(run(0, "check", theirs)) == ["privilege"]
        (base / "tree" / "private").write_text("more")
        assert subjects(run(65534, "check", "a")) == [f"{base}/tree/private"]


def test_snapshots_are_private_and_the_newest_of_a_name_wins(machine):
    oldest = machine.take("my-name")
    assert oldest.parent == machine.temporary / f"sysdiff-{os.geteuid()}"
    assert re.fullmatch(r"[0-9T.]+Z-\w+-my-name\.json\.gz", oldest.name)
    assert (oldest.stat().st_mode & 0o777, oldest.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    (machine.tree / "file").unlink()
    machine.take("my-name")
    machine.take("name")
    machine.run("diff", "my-name", "name")
    machine.run("diff", oldest, "name", expect=1)
    assert subjects(machine.json("list"), "note") == ["my-name", "my-name", "name"]
    machine.run("delete", "my-name")
    assert machine.run("list").stdout.split("\t")[0] == "name"
    for action in ("check", "delete"):
        assert "no snapshot named 'my-name'" in machine.run(action, "my-name", expect=2).stderr
    assert "cannot name a snapshot" in machine.run("take", "../x", "--domain=mounts", expect=2).stderr


@pytest.mark.parametrize("fault", ["link", "writable", pytest.param("owner", marks=needs_root)])
def test_a_directory_that_others_control_is_refused(machine, fault):
    store = machine.temporary / f"sysdiff-{os.geteuid()}"
    if fault == "link":
        store.symlink_to(machine.project.state)
    else:
        store.mkdir()
        store.chmod(0o777) if fault == "writable" else os.chown(store, 65534, 65534)
    assert "refusing" in machine.run("take", "a", "--domain=mounts", expect=2).stderr
    assert "refusing" in machine.run("check", "a", expect=2).stderr
    assert list(store.iterdir()) == []


def edited(old, new):
    return lambda data: gzip.compress(gzip.decompress(data).replace(old, new))


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda data: b"", "is empty"),
        (gzip.decompress, "not a gzip file"),
        (lambda data: data[: len(data) // 2], "truncated"),
        (lambda data: data[: data.rindex(b"\x1f\x8b\x08")], "truncated"),
        (lambda data: data[:60] + bytes([data[60] ^ 1]) + data[61:], "corrupt"),
        (lambda data: gzip.compress(b"{}"), "not a snapshot"),
        (lambda data: gzip.compress(b"[" * 5000), "corrupt"),
        (lambda data: gzip.compress(bytes(1 << 20)) * 513, "limit"),
        (edited(b'"version":1', b'"version":2'), "version 2"),
        (edited(b'/file"', b'/z"'), "out of order"),
        (edited(b'/file"', b'/file%"'), "hexadecimal"),
        (edited(b'"items"', b'"other"'), "corrupt"),
    ],
)
def test_a_damaged_snapshot_gets_a_clear_error(machine, damage, words):
    file = machine.take("a")
    file.write_bytes(damage(file.read_bytes()))
    message = machine.run("check", "a", expect=2).stderr
    assert str(file) in message
    assert words in message


def test_an_oversized_file_is_refused_unread(machine):
    os.truncate(machine.take("a"), 1 << 40)
    assert "limit" in machine.run("check", "a", expect=2).stderr


def test_a_long_walk_shows_progress_on_a_terminal_and_can_be_interrupted(machine):
    os.truncate(machine.tree / "file", 1 << 40)
    ours, theirs = pty.openpty()
    words = [COMMAND, "snapshot", "take", "a", "--domain=files", "--path", machine.tree]
    with subprocess.Popen(words, env=machine.project.env, stderr=theirs) as child:
        os.close(theirs)
        shown = os.read(ours, 1000)
        child.terminate()
    os.close(ours)
    assert b"MB of files" in shown
    assert child.returncode == 2
    assert machine.run("list").stdout == ""


def test_allowing_one_name_back_leaves_the_other_ignores_in_force(machine):
    flags = ("--ignore=*.log", "--ignore=folder/", "--watch=keep.db", f"--watch={machine.tree}/*.conf")
    machine.take("a", *flags)
    for name in ("x.log", "folder/other", "folder/keep.db"):
        (machine.tree / name).write_text("new")
    assert subjects(machine.json("check", "a", expect=1)) == [str(machine.tree / "folder/keep.db")]
