"""The tree keeps the shape that docs/architecture.md describes."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from conftest import REPOSITORY

pytestmark = pytest.mark.packaging

LAYERS = [
    {"base"},
    {"net", "workspace", "results"},
    {"flake", "snapshot", "contract", "kube", "forge"},
    {"sync", "gate", "babysit"},
    {"runner"},
    {"capi"},
]
TOP_FOLDERS = {".ci", "bindings", "docs", "include", "src", "subprojects", "tests"}
HEADERS = sorted((REPOSITORY / "include" / "truegreen").glob("*.h"))


def allowed_folders(folder):
    if folder == "cli":
        return {"cli"}
    below = set()
    for layer in LAYERS:
        if folder in layer:
            return below | {folder}
        below |= layer
    raise AssertionError(f"src/{folder} is in no layer")


def layer_violations(source_root):
    folders = {path.name for path in source_root.iterdir()}
    for path in sorted(source_root.glob("*/**/*")):
        if path.suffix not in (".h", ".cpp"):
            continue
        relative = path.relative_to(source_root)
        allowed = allowed_folders(relative.parts[0])
        for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(), re.MULTILINE):
            target = Path(os.path.normpath(relative.parent / name) if name.startswith(".") else name).parts[0]
            if target in folders - allowed and (source_root / target).is_dir():
                yield f"{relative} includes {name}"


def test_each_folder_includes_only_from_lower_layers():
    assert list(layer_violations(REPOSITORY / "src")) == []


@pytest.mark.parametrize(
    ("name", "include"),
    [
        ("base/a.cpp", '"results/report.h"'),
        ("results/a.h", '"workspace/workspace.h"'),
        ("results/a.cpp", '"../workspace/workspace.h"'),
        ("cli/a.cpp", "<base/text.h>"),
    ],
)
def test_an_include_from_the_wrong_layer_is_caught(tmp_path, name, include):
    for folder in ("base", "results", "workspace", "cli"):
        (tmp_path / folder).mkdir()
    (tmp_path / name).write_text(f"#include <truegreen/core.h>\n#include {include}\n")
    assert list(layer_violations(tmp_path)) == [f"{name} includes {include[1:-1]}"]


def test_there_are_no_other_top_level_folders():
    folders = {path.name for path in REPOSITORY.iterdir() if path.is_dir()}
    assert {name for name in folders - TOP_FOLDERS if not name.startswith(".")} <= {"build", "target"}


@pytest.mark.parametrize("header", HEADERS, ids=lambda path: path.name)
@pytest.mark.parametrize(("language", "standard"), [("c", "c99"), ("c++", "c++11"), ("c++", "c++20")])
def test_each_header_compiles_alone(header, language, standard):
    warnings = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror"]
    include = f"#include <truegreen/{header.name}>\n"
    words = [
        "cc",
        "-x",
        language,
        f"-std={standard}",
        *warnings,
        f"-I{header.parents[1]}",
        "-fsyntax-only",
        "-",
    ]
    subprocess.run(words, input=include * 2, text=True, check=True)


def test_the_umbrella_header_includes_every_capability():
    included = re.findall(r"<truegreen/(.+)>", (REPOSITORY / "include/truegreen/truegreen.h").read_text())
    assert set(included) == {path.name for path in HEADERS} - {"truegreen.h", "cmocka.h", "cmocka_state.h"}


def twice_defined(texts):
    """Two types of one name would link without complaint, and then share each other's inline functions."""
    seen = set()
    for text in texts:
        named = re.sub(r"^namespace \{.*?^\} // namespace$", "", text, flags=re.MULTILINE | re.DOTALL)
        space = re.search(r"^namespace ([\w:]+) \{\n\n", named, re.MULTILINE)
        for name in re.findall(
            r"^(?:class|struct|enum class) (\w+)(?: final)? (?::|\{)", named, re.MULTILINE
        ):
            if (key := (space and space[1], name)) in seen:
                yield name
            seen.add(key)


def test_no_two_types_share_a_name():
    sources = [path.read_text() for path in (REPOSITORY / "src").glob("*/*") if path.suffix in (".h", ".cpp")]
    assert list(twice_defined(sources)) == []
    assert list(twice_defined([*sources, "namespace tg {\n\nstruct Report {\n"])) == ["Report"]
