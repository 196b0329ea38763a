"""Cargo installs, each used from outside the checkout."""

import json
import shutil
import tarfile

import pytest
from conftest import REPOSITORY

pytestmark = pytest.mark.packaging

CRATE = REPOSITORY / "bindings" / "rust" / "truegreen"
EXAMPLE = (CRATE / "examples" / "gate.rs").read_text()
INSTALLED = REPOSITORY / "build" / "prefix" / "lib" / "pkgconfig"
FLAKY_SUITE = ("sh", REPOSITORY / "docs" / "examples" / "flaky" / "tests.sh")


@pytest.fixture
def client(project):
    """A folder for a crate of the user's, on a machine that shows pkg-config no truegreen."""
    for name in ("PKG_CONFIG_PATH", "LD_LIBRARY_PATH", "CARGO_TARGET_DIR"):
        project.env.pop(name, None)
    project.env["TMPDIR"] = str(project.state)
    project.write("../client/src/main.rs", EXAMPLE)
    return project


def build(project, dependency, expect=0):
    head = '[package]\nname = "client"\nedition = "2021"\n[dependencies]\n'
    project.write("../client/Cargo.toml", f"{head}truegreen = {dependency}\n")
    return project.execute("cargo", "build", cwd="../client", expect=expect)


def do_the_main_job(project, shared=False):
    program = project.root / "../client/target/debug/client"
    assert ("libtruegreen" in project.execute("ldd", program).stdout) == shared
    assert "reaches the server" in project.execute(program, *FLAKY_SUITE, expect=1).stderr
    assert "flaky: reaches the server" in project.execute(program, *FLAKY_SUITE).stdout


def test_the_manual_shows_the_example():
    assert EXAMPLE.partition("\n\n")[2] in (REPOSITORY / "docs" / "rust.md").read_text()


def test_from_a_git_url_with_a_private_prefix(client, source):
    client.env["PKG_CONFIG_PATH"] = str(INSTALLED)
    build(client, f'{{ git = "file://{source}" }}')
    assert not list(client.root.glob("../client/target/debug/build/*/out/objects"))
    do_the_main_job(client)


@pytest.mark.full
def test_with_only_the_shared_library(client):
    client.env |= {"PKG_CONFIG_PATH": str(INSTALLED), "TRUEGREEN_STATIC_NO_PKG_CONFIG": "1"}
    build(client, f'{{ path = "{CRATE}" }}')
    client.env["LD_LIBRARY_PATH"] = str(INSTALLED.parent)
    do_the_main_job(client, shared=True)


@pytest.mark.full
def test_from_the_packaged_crates_with_no_library(client, source):
    client.env["TRUEGREEN_STATIC_NO_PKG_CONFIG"] = client.env["TRUEGREEN_NO_PKG_CONFIG"] = "1"
    client.execute("cargo", "package", "--no-verify", "-p", "truegreen-sys", "-p", "truegreen", cwd=source)
    for crate in source.glob("build/cargo/package/*.crate"):
        with tarfile.open(crate) as archive:
            archive.extractall(client.state)
    shutil.rmtree(source)
    raw, safe = (
        json.dumps(str(*client.state.glob(f"{name}-[0-9]*"))) for name in ("truegreen-sys", "truegreen")
    )
    build(client, f"{{ path = {safe} }}\n[patch.crates-io]\ntruegreen-sys = {{ path = {raw} }}")
    do_the_main_job(client)


def test_a_missing_library_is_named(client):
    client.env["PKG_CONFIG_LIBDIR"] = str(client.state)
    client.env["CMAKE"] = "false"
    errors = build(client, f'{{ path = "{CRATE}" }}', expect=101).stderr
    assert "libcjson" in errors
    assert "set PKG_CONFIG_PATH" in errors
