"""The fingerprints of Go packages, with the real toolchain."""

import json
import zipfile

import pytest
from fingerprinting import packages, shell, workspace


def changed_by(project, script, **options):
    before = packages(project, **options)
    shell(project, script)
    after = packages(project, **options)
    return {name for name in before if before[name] != after[name]}


@pytest.fixture
def module(project):
    project.env |= {"GOFLAGS": "", "GOPROXY": "off", "GOWORK": ""}
    project.write(".gitignore", "*.golden\n")
    project.write("go.mod", "module m\ngo 1.21\nrequire near v0.0.0\nreplace near => ../near\n")
    project.write("../near/go.mod", "module near\n")
    project.write("../near/near.go", "package near\n")
    project.write("app/app.go", 'package app\nimport _ "m/lib"\n')
    project.write("app/app_windows.go", "package app\n")
    project.write("app/tagged.go", "//go:build extra\npackage app\n")
    project.write("app/app_test.go", 'package app_test\nimport _ "m/helper"\n')
    project.write("app/testdata/want.golden", "")
    project.write("helper/helper.go", 'package helper\nimport (_ "m/app"; _ "near")\n')
    project.write("lib/lib.go", 'package lib\nimport _ "embed"\n//go:embed page.html\nvar page string\n')
    project.write("lib/page.html", "")
    project.write("lib/lib_test.go", 'package lib\nimport _ "embed"\n//go:embed case.txt\nvar data string\n')
    project.write("lib/case.txt", "")
    project.write("alone/alone.go", "package alone\n")
    shell(project, "git init -q; git add .; git commit -qm sources")
    return project


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("echo >> app/app.go", "app helper"),
        ("echo >> app/app_test.go", "app"),
        ("echo >> app/testdata/want.golden", "app"),
        ("echo >> helper/helper.go", "app helper"),
        ("echo >> lib/page.html", "app helper lib"),
        ("echo >> lib/case.txt", "lib"),
        ("echo >> ../near/near.go", "app helper"),
        ("touch alone/fast.s", "alone"),
        ("go mod edit -go=1.20", "alone app helper lib"),
        ("echo >> app/app_windows.go; echo >> app/tagged.go; touch README app/notes; echo // >> go.mod", ""),
    ],
)
def test_an_edit_changes_the_packages_that_it_reaches(module, change, expected):
    assert changed_by(module, change) == {f"m/{name}" for name in expected.split()}


def test_godebug_lines_count(module):
    if module.execute("go", "mod", "edit", "-print", "-godebug=panicnil=1", expect=None).returncode:
        pytest.skip("this Go has no godebug lines")
    assert changed_by(module, "go mod edit -godebug=panicnil=1") == {"m/app", "m/lib"}


def test_it_depends_on_neither_the_path_nor_the_pattern(module):
    shell(module, "mkdir ../far; cp -a ../project ../near ../far; ln -s far ../link")
    everything = packages(module)
    assert set(everything) == {"m/alone", "m/app", "m/helper", "m/lib"}
    assert packages(module, cwd="../link/project/lib") == everything
    assert packages(module, "--", "go", "test", "./...") == everything
    assert packages(module, "--", "go", "test", "./app") == {"m/app": everything["m/app"]}


def test_only_flags_that_matter_make_a_variant(module):
    def alone(*flags, **environment):
        module.env = plain | environment
        return packages(module, "--", "go", "test", *flags, "./alone")["m/alone"]

    plain = module.env
    base = alone()
    assert alone("-v", "-count=1", "-json", "-p=1", "-race=false", GOFLAGS="-buildvcs=false -mod=mod") == base
    assert alone("-tags=b,a") == alone(GOFLAGS="-tags=a,b")
    variants = [alone(flag) for flag in ["-race", "-tags=a", "-gcflags=-N", "-ldflags=-s"]]
    variants += [alone(GOARCH="386"), alone(GOOS="darwin"), alone(GODEBUG="panicnil=1")]
    assert len({base, *variants}) == 8
    assert alone(CGO_ENABLED="0") != alone(CGO_ENABLED="1")


def test_tags_and_overlays_choose_the_files(module):
    module.env["GOFLAGS"] = "-tags=extra"
    assert changed_by(module, "echo >> app/tagged.go") == {"m/app", "m/helper"}
    other = module.write("../other.go", "package alone\n")
    replace = {"Replace": {str(module.root / "alone/alone.go"): str(other)}}
    module.env["GOFLAGS"] = f"-overlay={module.write('../overlay.json', json.dumps(replace))}"
    assert "m/alone" in changed_by(module, "echo >> ../other.go")


def test_headers_count_wherever_cgo_finds_them(module):
    module.env["CGO_ENABLED"] = "1"
    module.write(
        "native/n.go", 'package native\n// #cgo CFLAGS: -I${SRCDIR}/../inc\n// #include <a.h>\nimport "C"\n'
    )
    module.write("inc/a.h", '#  include "deep/b.h"\n')
    module.write("inc/deep/b.h", '#include "../a.h"\n')
    assert changed_by(module, "echo >> inc/deep/b.h") == {"m/native"}
    assert changed_by(module, "touch inc/unused.h") == set()


def test_linked_testdata_counts_by_content(module):
    module.write("fixtures/case", "")
    shell(module, "ln -s ../fixtures alone/testdata; ln -s .. fixtures/up; ln -s . fixtures/self")
    assert changed_by(module, "echo >> fixtures/case; touch README") == {"m/alone"}
    assert changed_by(module, "echo >> README") == set()


def test_a_profile_changes_no_other_package(module):
    before = packages(module)
    module.write("cmd/main.go", 'package main\nimport _ "m/app"\nfunc main() {}\n')
    module.write("cmd/default.pgo", "")
    assert packages(module).items() > before.items()


def test_cached_modules_count_by_version_and_vendored_ones_by_content(module):
    proxy = module.state / "proxy"
    for version in ["v1.0.0", "v1.1.0"]:
        served = module.write(proxy / f"dep.example/d/@v/{version}.mod", "module dep.example/d\n")
        served.with_suffix(".info").write_text(json.dumps({"Version": version}))
        with zipfile.ZipFile(served.with_suffix(".zip"), "w") as archive:
            archive.writestr(f"dep.example/d@{version}/d.go", "package d\n")
    module.env |= {"GOPROXY": proxy.as_uri(), "GOSUMDB": "off", "GOFLAGS": "-modcacherw"}
    module.env["GOMODCACHE"] = str(module.state / "modules")
    module.write("alone/alone.go", 'package alone\nimport _ "dep.example/d"\n')
    shell(module, "go get dep.example/d@v1.0.0")
    assert changed_by(module, "go get dep.example/d@v1.1.0") == {"m/alone"}
    before = packages(module)
    module.env["GOMODCACHE"] = str(module.state / "elsewhere")
    assert packages(module) == before
    shell(module, "go mod vendor")
    assert changed_by(module, "echo >> vendor/dep.example/d/d.go") == {"m/alone"}


def test_several_modules_with_and_without_go_work(module):
    module.write("second/go.mod", "module second\ngo 1.21\n")
    module.write("second/second.go", "package second\n")
    module.write("app/testdata/sample/go.mod", "module sample\n")
    module.write("app/testdata/sample/sample.go", "package sample\n")
    assert set(packages(module)) == {"m/alone", "m/app", "m/helper", "m/lib", "second"}
    module.write("second/second.go", 'package second\nimport _ "m/alone"\n')
    shell(module, "go work init . second")
    assert changed_by(module, "echo >> alone/alone.go") == {"m/alone", "second"}


def test_a_name_that_two_modules_share_falls_back_on_the_work_tree(module):
    module.write("copy/go.mod", "module m/alone\n")
    module.write("copy/alone.go", "package alone\n")
    assert packages(module)["m/alone"] == workspace(module)


def test_what_go_cannot_resolve_falls_back_and_go_mod_is_not_edited(module):
    module.env["GOFLAGS"] = "-mod=mod"
    module.write("lib/more.go", 'package lib\nimport _ "missing.example/x"\n')
    found = module.json("fingerprint")
    assert {name for name, value in found["packages"].items() if value != found["workspace"]} == {"m/alone"}

    module.write("go.mod", "module m\nreplace near => ../near\n")
    before = (module.root / "go.mod").read_text()
    packages(module)
    assert (module.root / "go.mod").read_text() == before
    assert not (module.root / "go.sum").exists()
