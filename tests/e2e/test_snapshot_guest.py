"""Snapshots and the guard on a real kernel and systemd. One boot of tests/guest serves every test."""

import fcntl
import hashlib
import json
import os
import re
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest
from conftest import COMMAND, REPOSITORY
from machine import library_directory, subjects

GUEST = REPOSITORY / "tests" / "guest"

pytestmark = pytest.mark.full


def cached_image():
    recipe = GUEST / "make-image.sh"
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "truegreen-dev"
    image = cache / f"guest-{hashlib.sha256(recipe.read_bytes()).hexdigest()[:12]}"
    if not (image / "disk.img").exists():
        image.mkdir(parents=True, exist_ok=True)
        subprocess.run([*(["sudo"] if os.geteuid() else []), recipe, image], check=True)
    return image


def pack_payload(scratch):
    payload = scratch / "payload"
    (payload / "lib").mkdir(parents=True)
    shutil.copy(GUEST / "run.sh", payload / "run")
    shutil.copy(COMMAND, payload / "truegreen")
    library = library_directory()
    flags = [
        f"-I{REPOSITORY / 'include'}",
        f"-L{library}",
        f"-Wl,-rpath,{library}",
        "-ltruegreen",
        "-lcmocka",
    ]
    for name in ("careless_tests", "file_tests"):
        subprocess.run(
            ["cc", "-D_XOPEN_SOURCE=700", "-o", payload / name, GUEST / f"{name}.c", *flags], check=True
        )
    needed = subprocess.check_output(["ldd", payload / "truegreen", payload / "file_tests"], text=True)
    for path in set(re.findall(r"=> (/\S+)", needed)):
        if not re.match(r"lib[cm]\.so", Path(path).name):
            shutil.copy(path, payload / "lib")

    control = scratch / "probe" / "DEBIAN" / "control"
    control.parent.mkdir(parents=True, mode=0o755)
    control.write_text("Package: probe\nVersion: 1\nArchitecture: all\nMaintainer: test\nDescription: test\n")
    subprocess.run(["dpkg-deb", "--build", scratch / "probe", payload / "probe.deb"], check=True)
    with tarfile.open(scratch / "payload.tar", "w") as archive:
        archive.add(payload, ".")
    return scratch / "payload.tar"


def boot(scratch):
    image, payload = cached_image(), pack_payload(scratch)
    words = ["qemu-system-x86_64", "-accel", "tcg", "-m", "768", "-no-reboot"]
    words += ["-nic", "none", "-display", "none", "-monitor", "none"]
    words += ["-serial", "file:console.txt", "-serial", "file:out.txt", "-kernel", image / "vmlinuz"]
    words += ["-device", "nvme,serial=1"]
    for number, disk in enumerate([image / "disk.img", payload], 1):
        words += ["-drive", f"file={disk},if=none,id=d{number},format=raw,snapshot=on"]
        words += ["-device", f"nvme-ns,drive=d{number},nsid={number}"]
    arguments = "root=/dev/nvme0n1 rw console=ttyS0 quiet panic=-1 systemd.wants=payload.service"
    masks = "systemd.mask=serial-getty@ttyS0.service"
    subprocess.run([*words, "-append", f"{arguments} {masks}"], cwd=scratch, check=True, timeout=1200)


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    base = tmp_path_factory.getbasetemp()
    scratch = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "guest"
    scratch.mkdir(exist_ok=True)
    with (scratch / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (scratch / "out.txt").exists():
            boot(scratch)
    output = (scratch / "out.txt").read_text(errors="replace")
    found = re.findall(r"^=== (\S+)\n(.*?)^=== exit (\d+)", output, re.MULTILINE | re.DOTALL)
    parts = {name: (int(status), text) for name, text, status in found}
    assert "files" in parts, output + (scratch / "console.txt").read_text(errors="replace")
    return parts


def output_of(parts, name, expect=0):
    status, text = parts[name]
    assert status == expect, text
    return text


def test_taking_a_snapshot_changes_nothing_and_no_domain_is_absent(parts):
    output_of(parts, "prepare")
    assert "absent" not in output_of(parts, "take")


def test_an_idle_machine_with_a_timer_and_a_busy_neighbour_is_clean_100_times(parts):
    assert output_of(parts, "idle").count("truegreen: green") == 100


def test_any_user_can_take_and_check(parts):
    assert "absent" not in output_of(parts, "user-take")
    assert "/etc/shadow" in subjects(json.loads(output_of(parts, "user-check")), "note")


def test_each_change_is_blamed_on_its_test(parts):
    report = output_of(parts, "careless")
    blamed = {}
    for blame, subject in re.findall(r"^@@ .* @@ \w+ (.*)\n[-+](.*?)(?:\[\d+\])?: ", report, re.MULTILINE):
        blamed.setdefault(blame.removeprefix("by test "), set()).add(subject)
    assert blamed == {
        "installs": {"probe"},
        "holds": {"procps"},
        "starts": {"started.service"},
        "enables": {"enabled.service", "/etc/systemd/system/multi-user.target.wants/enabled.service"},
        "masks": {"masked.service", "/etc/systemd/system/masked.service"},
        "tunes": {"vm.swappiness", "net.ipv4.conf.eth0/100.forwarding"},
        "sets_a_secret": {"net.ipv4.tcp_fastopen_key"},
        "loads": {"cpuid"},
        "mounts": {"/opt/point", "opt-point.mount"},
        "daemonises": {"sleep"},
        "restores_mtime": {"/etc/probe.conf"},
    }
    assert "[  PASSED  ] 2 test(s)" in report
    assert report.endswith("status 1\n")
    assert "5ec2e75e" not in report


def test_check_sees_the_same_changes(parts):
    changed = set(subjects(json.loads(output_of(parts, "check", expect=1))))
    assert {
        "probe",
        "started.service",
        "masked.service",
        "vm.swappiness",
        "cpuid",
        "/etc/probe.conf",
    } <= changed


def test_two_writes_in_one_tick_and_the_watch_limit(parts):
    assert "[  PASSED  ] 2 test(s)" in output_of(parts, "files")
