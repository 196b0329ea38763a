"""C programs outside the checkout build against the library, and run its main job."""

import json
import re
import shutil
import subprocess

import pytest
from conftest import REPOSITORY

pytestmark = pytest.mark.packaging


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    base = tmp_path_factory.mktemp("installed")
    subprocess.run([REPOSITORY / "dev", "install", "--prefix", "private"], cwd=base, check=True)
    return base / "private"


@pytest.fixture
def client(project):
    project.copy_fixture("c_client")
    project.env.pop("LD_LIBRARY_PATH", None)
    return project


def assert_gates(client, program, shared):
    def verdict(script, expect):
        done = client.execute(client.root / program, "sh", "-c", script, expect=expect)
        return json.loads(done.stdout)["verdict"]

    assert verdict("echo 1..1; echo ok 1 adds", expect=0) == "green"
    assert verdict("echo 1..1; echo not ok 1 subtracts; exit 1", expect=1) == "red"
    assert ("[libtruegreen.so.0]" in client.execute("readelf", "--dynamic", program).stdout) == shared


@pytest.mark.parametrize("target", ["shared", "static", "static-by-flag"])
def test_make_with_pkg_config(client, prefix, target):
    client.env["PKG_CONFIG_PATH"] = str(prefix / "lib/pkgconfig")
    client.execute("make", target)
    assert_gates(client, target, shared=target == "shared")


def test_cmake_finds_the_package_in_a_prefix_that_was_moved(client, prefix):
    moved = shutil.copytree(prefix, client.state / "moved here", symlinks=True)
    client.execute("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={moved}", "-DWANTED_VERSION=0.1")
    commands = client.execute("cmake", "--build", "build", "--verbose").stdout
    assert str(prefix) not in commands
    assert_gates(client, "build/shared", shared=True)
    assert_gates(client, "build/static", shared=False)


def test_cmake_refuses_a_version_that_is_not_there(client, prefix):
    done = client.execute(
        "cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", "-DWANTED_VERSION=99", expect=1
    )
    assert 'requested version "99"' in " ".join(done.stderr.split())


def test_meson_finds_the_installed_library(client, prefix):
    client.execute("meson", "setup", "build", f"--pkg-config-path={prefix}/lib/pkgconfig")
    client.execute("ninja", "-C", "build")
    assert_gates(client, "build/gate", shared=True)


def test_the_cmocka_assertions_fail_on_violations_alone_and_say_why(client, prefix):
    client.env["PKG_CONFIG_PATH"] = str(prefix / "lib/pkgconfig")
    client.execute("make", "assertions")
    done = client.execute(client.root / "assertions", expect=7)
    names = re.findall(r"^ +X\((\w+),", (client.root / "assertions.c").read_text(), re.MULTILINE)
    outcomes = {
        name: word for word, name in re.findall(r"\[ +(OK|FAILED) +\] (\w+)$", done.stdout, re.MULTILINE)
    }
    assert outcomes == {name: "OK" if name.startswith("holds") else "FAILED" for name in names}
    for reason in (
        "'options' is NULL",
        "subtracts",
        "the collector died",
        "flaky: shop pays",
        "assertions.c:",
    ):
        assert reason in done.stderr


def test_the_command_manual_and_completions_are_installed(project, prefix):
    def printed(*words):
        return project.execute(prefix / "bin/truegreen", *words).stdout

    assert (prefix / "share/man/man1/truegreen.1").read_text() == printed("manual")
    for shell, path in {
        "bash": "bash-completion/completions/truegreen.bash",
        "fish": "fish/vendor_completions.d/truegreen.fish",
        "zsh": "zsh/site-functions/_truegreen",
    }.items():
        assert (prefix / "share" / path).read_text() == printed("completion", shell)


def add_as_subproject(client):
    copy = client.root / "subprojects/truegreen"
    shutil.copytree(REPOSITORY, copy, ignore=shutil.ignore_patterns(".git", "build", "target"))
    return copy


def test_as_a_meson_subproject_it_builds_no_tests(client):
    add_as_subproject(client)
    client.execute("meson", "setup", "build", "--force-fallback-for=truegreen")
    targets = json.loads(client.execute("meson", "introspect", "--targets", "build").stdout)
    assert {target["name"] for target in targets if target["type"] == "executable"} == {"gate", "truegreen"}


@pytest.mark.full
def test_a_static_subproject_builds_offline_with_the_wraps(client):
    """One compile of the library shows the subproject, the static-only build and both wraps."""
    cache = add_as_subproject(client).parent / "packagecache"
    shutil.copytree(REPOSITORY / "build/tools/sources", cache, dirs_exist_ok=True)
    prefix = client.state / "prefix"
    options = ["default_library=static", "command=false", "tests=enabled"]
    client.execute(
        *("meson", "setup", "build", "--buildtype=plain", f"--prefix={prefix}", "--libdir=lib"),
        *("--wrap-mode=nodownload", "--force-fallback-for=truegreen,libcjson,cmocka"),
        *(f"-Dtruegreen:{option}" for option in options),
    )
    cmocka_test = "subprojects/truegreen/tests/capi/options_test"
    client.execute("ninja", "-C", "build", "gate", cmocka_test)
    assert_gates(client, "build/gate", shared=False)
    client.execute(client.root / "build" / cmocka_test)
    libraries = client.execute("ldd", "build/gate", f"build/{cmocka_test}").stdout
    assert "cjson" not in libraries and "cmocka" not in libraries

    client.execute("meson", "install", "-C", "build", "--no-rebuild")
    assert [path.name for path in prefix.glob("*/*truegreen.*")] == ["libtruegreen.a"]
    client.env["PKG_CONFIG_PATH"] = str(prefix / "lib/pkgconfig")
    client.execute("make", "shared")
    assert_gates(client, "shared", shared=False)
