"""pip installs, each used from outside the checkout. They compile the library, with ccache's help."""

import subprocess
import sys
from pathlib import Path

import pytest
from conftest import REPOSITORY

pytestmark = [pytest.mark.packaging, pytest.mark.full]

# At the depth of build/release, the compiler sees the same paths, and ccache knows every object.
BUILD_DIRECTORY = "--config-settings=build-dir=build/wheel"
SUITE = "def test_ok(): pass\ndef test_bad(): assert False\n"


def install(project, *what):
    venv = project.state / "venv"
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    subprocess.run([venv / "bin/pip", "install", "-q", BUILD_DIRECTORY, "pytest", *what], check=True)
    return venv


def do_the_main_job(project, venv):
    project.write("test_a.py", SUITE)
    command, runner = venv / "bin/truegreen", venv / "bin/pytest"
    project.execute(command, "run", "--", runner, expect=1)
    project.execute(command, "quarantine", "add", "test_a", "test_bad")
    project.execute(
        venv / "bin/python", "-c", f"import truegreen; truegreen.run([{str(runner)!r}]).require()"
    )
    assert "1 passed, 1 xfailed" in project.execute(runner, "--truegreen").stdout


def test_from_a_git_url(project, source):
    do_the_main_job(project, install(project, f"git+file://{source}"))


def test_from_an_sdist(project, source):
    subprocess.run([sys.executable, "-m", "build", "--sdist", source], check=True)
    do_the_main_job(project, install(project, *source.glob("dist/*.tar.gz")))


def test_the_wheel_needs_no_compiler_and_none_of_our_libraries(project):
    subprocess.run([REPOSITORY / "dev", "wheel"], check=True)
    venv = install(project, *REPOSITORY.glob("build/dist/*manylinux*.whl"))
    project.env["PATH"] = str(venv / "bin")
    do_the_main_job(project, venv)

    # All that the loader takes from the system is what the manylinux standard promises.
    promised = (
        "ld-linux",
        "libc.",
        "libm.",
        "libdl.",
        "libpthread.",
        "libresolv.",
        "libgcc_s.",
        "libstdc++.",
        "libz.",
        "libexpat.",
    )
    programs = [
        path
        for path in venv.glob("lib/*/site-packages/truegreen*/**/*")
        if path.is_file() and path.read_bytes()[:4] == b"\x7fELF" and path.parent.name != "truegreen.libs"
    ]
    assert len(programs) == 2
    for line in subprocess.check_output(["ldd", *programs], text=True).splitlines():
        library = Path(line.partition("=> ")[2].partition(" (")[0])
        assert (
            "=>" not in line or library.resolve().is_relative_to(venv) or library.name.startswith(promised)
        ), line
