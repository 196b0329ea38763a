"""The domains beyond files, and the guard around a command. Package databases here are scratch ones."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from machine import Machine, subjects


@pytest.fixture
def machine(project):
    return Machine(project)


def write_dpkg_status(machine, **packages):
    database = machine.project.state / "dpkg"
    (database / "updates").mkdir(parents=True, exist_ok=True)
    fields = "Maintainer: test\nDescription: test\nArchitecture: all\nVersion: 1.0\n"
    (database / "status").write_text(
        "\n".join(f"Package: {name}\nStatus: {status}\n{fields}" for name, status in packages.items())
    )
    machine.project.env |= {"DPKG_ADMINDIR": str(database), "HOME": str(machine.project.state)}
    return database / "status"


def test_held_and_half_installed_packages(machine):
    installed = "install ok installed"
    write_dpkg_status(machine, kept=installed, held=installed, broken=installed, gone=installed)
    machine.run("take", "a", "--domain=packages")
    assert not (machine.project.state / ".rpmdb").exists()
    write_dpkg_status(
        machine,
        kept=installed,
        held="hold ok installed",
        broken="install reinstreq half-installed",
        purged="purge ok not-installed",
    )
    result = machine.json("check", "a", expect=1)
    assert subjects(result) == ["broken", "gone", "held"]
    assert "+held: 1.0 hold ok installed" in result["report"]


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text("nonsense")])
def test_a_lost_database_is_not_the_removal_of_every_package(machine, damage):
    status = write_dpkg_status(machine, one="install ok installed")
    machine.run("take", "a", "--domain=packages")
    damage(status)
    assert subjects(machine.json("check", "a", expect=2)) == ["packages"]
    machine.run("take", "b", "--domain=packages", expect=2)
    machine.run("diff", "b", "b", expect=2)


def test_an_rpm_package(machine):
    project = machine.project
    write_dpkg_status(machine)
    (project.state / ".rpmmacros").write_text(f"%_dbpath {project.state}/rpm\n")
    project.write(
        "p.spec",
        "Name: probe\nVersion: 2\nRelease: 1\nSummary: s\nLicense: none\nBuildArch: noarch\n"
        "%description\n%files\n",
    )
    project.execute("rpmbuild", "-bb", "p.spec")
    project.execute("rpm", "--initdb")
    [package] = project.state.rglob("*.rpm")
    result = machine.json(
        "guard", "--domain=packages", "--", "rpm", "--install", "--justdb", "--nodeps", package, expect=1
    )
    assert subjects(result) == ["probe"]
    assert "+probe: 0:2-1.noarch installed" in result["report"]


def test_an_absent_domain_is_a_note_unless_it_was_asked_for(machine):
    write_dpkg_status(machine).unlink()
    assert "packages" in subjects(machine.json("take", "a", "--path", machine.tree), "note")
    assert subjects(machine.json("guard", "--domain=packages", "--", "true", expect=2)) == ["packages"]
    assert "the choices are" in machine.run("take", "a", "--domain=pakages", expect=2).stderr


def test_secret_sysctls_are_not_stored(machine):
    machine.run("take", "a", "--domain=sysctl")
    items = {row[0]: row[1] for row in json.loads(machine.stored("a"))["domains"]["sysctl"]["items"]}
    assert items["kernel.ostype"] == "Linux"
    assert items["net.core.netdev_rss_key"] == "(secret)"
    assert not {"kernel.random.uuid", "vm.stat_refresh", "vm.drop_caches"} & set(items)


def test_an_ignored_item_can_be_allowed_back(machine):
    machine.run("take", "a", "--domain=sysctl", "--watch=sysctl:kernel.random.uuid")
    assert subjects(machine.json("check", "a", expect=1)) == ["kernel.random.uuid"]


def test_a_listening_socket(machine):
    machine.run("take", "a", "--domain=sockets")
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert f"tcp:127.0.0.1:{server.getsockname()[1]}" in subjects(machine.json("check", "a", expect=1))


def test_a_domain_from_a_command(machine):
    machine.project.write(".truegreen/config.toml", 'domain-command = ["users=cat users.txt"]\n')
    users = machine.project.write("users.txt", "ann\tadmin\nbob\n")
    machine.run("take", "a", "--domain=users")
    assert "cat users" not in machine.stored("a")
    users.write_bytes(b"bob\r\nann\tadmin\r\n")
    machine.run("check", "a")
    users.write_text("ann\tguest\nbob\n")
    assert "-ann: admin\n+ann: guest\n" in machine.run("check", "a", expect=1).stdout
    users.unlink()
    assert subjects(machine.json("check", "a", expect=2)) == ["users"]


@pytest.mark.parametrize(
    ("script", "status", "kinds"),
    [
        ("touch $TREE/new; rm $TREE/new", 0, []),
        ("touch $TREE/new", 1, ["state-files"]),
        ("exit 3", 1, ["command-failed"]),
    ],
)
def test_the_guard_around_a_command(machine, script, status, kinds):
    result = machine.json(
        "guard",
        "--domain=files",
        "--path",
        machine.tree,
        "--",
        "sh",
        "-c",
        f"echo noise; {script}",
        expect=status,
    )
    assert [finding["kind"] for finding in result["findings"]] == kinds


SERVER = """
import os, socket, sys, time
server = socket.create_server(("127.0.0.1", 0))
if pid := os.fork():
    print(pid, server.getsockname()[1], file=open("server.txt", "w"), flush=True)
    sys.exit()
if sys.argv[1] == "daemon":
    os.setsid()
time.sleep(600)
"""


@pytest.mark.parametrize("manner", ["daemon", "background"])
def test_what_a_command_leaves_running_is_named_and_ended(machine, manner):
    domains = ["--domain=processes", "--domain=sockets", "--settle=0s"]
    result = machine.json(
        "guard", *domains, "--", sys.executable, "-c", SERVER, manner, "--password=hunter2", expect=1
    )
    pid, port = (machine.project.root / "server.txt").read_text().split()
    [process] = [finding["subject"] for finding in result["findings"] if finding["kind"] == "state-processes"]
    assert process.endswith(f"[{pid}]")
    assert f"tcp:127.0.0.1:{port}" in subjects(result)
    assert "hunter2" not in json.dumps(result)
    with pytest.raises(ConnectionError):
        socket.create_connection(("127.0.0.1", int(port))).close()


def test_a_process_that_is_stopping_is_no_leak(machine):
    machine.run(
        "guard", "--domain=processes", "--settle=60s", "--", "sh", "-c", "sleep 0.3 >/dev/null 2>&1 &"
    )


def test_a_neighbours_processes_are_not_the_commands(machine):
    busy = ["sh", "-c", "while :; do (sleep 0.2 &); sleep 0.01; done"]
    with subprocess.Popen(busy, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as neighbour:
        try:
            machine.run("guard", "--domain=processes", "--settle=0s", "--", "sleep", "0.2")
        finally:
            neighbour.kill()


def test_the_gate_with_state(machine):
    flags = [
        "--state",
        "--domain=processes",
        "--path",
        machine.tree,
        "--junit",
        machine.temporary / "junit.xml",
        "--",
    ]
    passing = "echo 1..1; echo ok 1 - reads"
    assert machine.project.json("run", *flags, "sh", "-c", passing)["passed"] == 1
    leaking = f"{passing}; touch $TREE/new; setsid sleep 600 >/dev/null 2>&1 &"
    result = machine.project.json("run", *flags, "sh", "-c", leaking, expect=1)
    assert [finding["kind"] for finding in result["findings"]] == ["state-files", "state-processes"]
    assert "added during the run" in (machine.temporary / "junit.xml").read_text()
    machine.project.json(
        "run", "--domain-command=x=false", "--domain=x", *flags, "sh", "-c", passing, expect=2
    )
