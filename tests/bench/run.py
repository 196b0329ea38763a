"""The gate's cost around a green Go suite."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness import Bench, Comparison, Program

PACKAGES = 20
TESTS_PER_PACKAGE = 25
# Two packages run at once. With linking, the suite takes about ten seconds on two cores.
MEAN_TEST_MILLISECONDS = 30


def write_package(bench: Bench, module: Path, index: int) -> None:
    folder = module / f"part{index}"
    folder.mkdir()
    imported = f"part{bench.random.randrange(index)}" if index else "strings"
    path, value = (f"example.com/suite/{imported}", "Size()") if index else (imported, 'Count("a", "a")')
    (folder / "part.go").write_text(
        f'package part{index}\n\nimport "{path}"\n\nfunc Size() int {{ return {imported}.{value} + 1 }}\n'
    )
    tests = "".join(
        f"""
func TestCase{number}(t *testing.T) {{
    time.Sleep({bench.random.randint(0, 2 * MEAN_TEST_MILLISECONDS)} * time.Millisecond)
    for _, name := range []string{{"empty", "small", "large"}} {{
        t.Run(name, func(t *testing.T) {{
            if Size() < 2 {{
                t.Fatal("too small")
            }}
        }})
    }}
}}
"""
        for number in range(TESTS_PER_PACKAGE)
    )
    (folder / "part_test.go").write_text(f'package part{index}\n\nimport ("testing"; "time")\n{tests}')


def require_every_test_counted(output: str) -> None:
    if f"{PACKAGES * TESTS_PER_PACKAGE} passed" not in output:
        raise RuntimeError(f"the summary does not count every test:\n{output}")


def comparisons(bench: Bench) -> Iterator[Comparison]:
    module = bench.scratch / "suite"
    module.mkdir()
    (module / "go.mod").write_text("module example.com/suite\n\ngo 1.22\n")
    for index in range(PACKAGES):
        write_package(bench, module, index)
    subprocess.run(["git", "init", "--quiet"], cwd=module, check=True)
    subprocess.run(["git", "add", "."], cwd=module, check=True)

    go_test = ["go", "test", "-count=1", "./..."]
    two_at_once = {"GOFLAGS": "-p=2"}
    bare = Program("go test", go_test, cwd=module, env=two_at_once)
    gated = Program(
        "truegreen run -- go test",
        [bench.truegreen, "run", "--", *go_test],
        cwd=module,
        env=two_at_once,
        check=require_every_test_counted,
    )
    bench.measure(bare)  # Fills Go's build cache.
    yield Comparison("A green 10-second Go suite", gated, bare, max_time_ratio=1.03, rounds=5)
