"""One set of scenarios gives the same answers through C and through each binding."""

import os
import shutil
import subprocess
import sys

import pytest
from conftest import REPOSITORY

pytestmark = pytest.mark.packaging

SCENARIOS = REPOSITORY / "tests" / "scenarios"
LIBRARY = REPOSITORY / "build" / "release" / "src"


def c_driver(scratch):
    flags = [f"-I{REPOSITORY / 'include'}", f"-L{LIBRARY}", f"-Wl,-rpath,{LIBRARY}", "-ltruegreen"]
    subprocess.run(["cc", "-o", scratch / "driver", SCENARIOS / "driver.c", *flags], check=True)
    return [scratch / "driver"]


def go_driver(scratch):
    installed = os.environ | {"PKG_CONFIG_PATH": str(REPOSITORY / "build/prefix/lib/pkgconfig")}
    subprocess.run(
        ["go", "build", "-buildvcs=false", "-o", scratch], cwd=SCENARIOS / "go", env=installed, check=True
    )
    return [scratch / "driver"]


def python_driver(scratch):
    return [sys.executable, SCENARIOS / "driver.py"]


def rust_driver(scratch):
    installed = os.environ | {"PKG_CONFIG_PATH": str(REPOSITORY / "build/prefix/lib/pkgconfig")}
    build = ["cargo", "build", "--locked", "--package=truegreen-clients", "--target-dir=build/cargo"]
    subprocess.run(build, cwd=REPOSITORY, env=installed, check=True)
    return [shutil.copy(REPOSITORY / "build/cargo/debug/driver", scratch)]


# Each builds its driver, and gives the command that starts it.
DRIVERS = {
    "c": c_driver,
    "go": go_driver,
    "python": python_driver,
    "rust": rust_driver,
}


@pytest.fixture(scope="module", params=DRIVERS)
def driver(request, tmp_path_factory):
    return DRIVERS[request.param](tmp_path_factory.mktemp(request.param))


@pytest.mark.parametrize("scenario", sorted(SCENARIOS.glob("*.txt")), ids=lambda path: path.stem)
def test_scenario(project, driver, scenario):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen(driver, cwd=project.root, env=project.env, **pipes) as process:
        for line in scenario.read_text().splitlines():
            step, _, expected = line.partition(" =>")
            words = step.split(" | ")
            if words[0] == "write":
                project.write(words[1], words[2].replace("\\n", "\n").replace("\\t", "\t"))
                continue
            if "{fingerprint}" in expected:
                expected = project.json("fingerprint")["workspace"]
            process.stdin.write("\t".join(words) + "\n")
            assert process.stdout.readline().rstrip("\n") == expected.strip(), line
    assert process.returncode == 0
