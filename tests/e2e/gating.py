"""What the tests of the gate share."""

from conftest import REPOSITORY


def run(project, *words, expect, **options):
    """Gates a command, and gives the JSON document."""
    return project.json("run", *words, expect=expect, **options)


def kinds(result):
    return sorted(finding["kind"] for finding in result["findings"])


def found(result):
    return {(finding["kind"], finding["subject"]) for finding in result["findings"]}


def counts(result):
    return result["passed"], result["failed"], result["skipped"]


def quarantine(project, package, *tests):
    for test in tests:
        project.truegreen("quarantine", "add", package, test)


def flakes(project):
    return {(flake["package"], flake["test"]) for flake in project.json("flakes")["flakes"]}


def times_run(project, name):
    """How often a fixture test has counted itself in the state folder."""
    path = project.state / name
    return path.stat().st_size if path.exists() else 0


def forget_runs(project):
    for path in project.state.iterdir():
        path.unlink()


GO_HEADER = """package {name}

import ("log"; "os"; "path/filepath"; "testing"; "time")

var _, _ = log.Fatal, time.Sleep

// nth counts this call, across processes.
func nth(name string) int64 {{
	path := filepath.Join(os.Getenv("STATE"), name)
	file, _ := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	defer file.Close()
	file.WriteString("x")
	info, _ := file.Stat()
	return info.Size()
}}
"""
GO_OK = 'func TestOK(t *testing.T) { nth("ok") }\n'
GO_FLAKY = 'func TestFlaky(t *testing.T) { if nth("flaky") == 1 { t.Fatal("unlucky") } }\n'
GO_BROKEN = 'func TestBroken(t *testing.T) { nth("broken"); t.Fatal("always") }\n'


def go_package(project, name, *functions):
    project.write("go.mod", "module ex\n\ngo 1.22\n")
    project.write(f"{name}/{name}_test.go", GO_HEADER.format(name=name) + "\n".join(functions))


def adopt_go_binding(project):
    """Makes the project's module use the binding, with the library that ./dev test installs."""
    module = "example.com/truegreen"
    required = f"require {module} v0.0.0\nreplace {module} => {REPOSITORY}/bindings/go\n"
    project.write("go.mod", f"module ex\n\ngo 1.22\n\n{required}")
    project.env["PKG_CONFIG_PATH"] = str(REPOSITORY / "build/prefix/lib/pkgconfig")
    # Under `truegreen run`, these would tell Main that something else gates its tests.
    for name in [name for name in project.env if name.startswith(("TRUEGREEN_CHILD_", "LD_LIBRARY_PATH"))]:
        del project.env[name]
