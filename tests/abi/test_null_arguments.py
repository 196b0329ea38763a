"""NULL arguments give a status, never a crash. The calls are derived from the headers."""

import subprocess
from pathlib import Path

import null_calls
from public_api import INCLUDE, LIBRARY, SANITISERS, flattened, parse

CARELESS = """
TG_API size_t tg_careless(const tg_options *options, const tg_str *text);
size_t tg_careless(const tg_options *options, const tg_str *text) { return options ? text->size : 0; }
"""


def run_null_calls(scratch, addition=""):
    source = (
        f"#include <truegreen/truegreen.h>\n{addition}{null_calls.program(parse(flattened() + addition))}"
    )
    (scratch / "calls.c").write_text(source)
    flags = [SANITISERS, "-fno-sanitize-recover", f"-I{INCLUDE}", f"-I{Path(__file__).parent}"]
    subprocess.run(
        ["cc", *flags, "calls.c", LIBRARY, f"-Wl,-rpath,{LIBRARY.parent}"], cwd=scratch, check=True
    )
    work = scratch / "work"
    (work / ".truegreen").mkdir(parents=True)
    # Keeps snapshots to the scratch folder.
    (work / ".truegreen/config.toml").write_text(
        f'domain = ["files"]\npath = ["{work}"]\ndir = "{scratch}/snapshots"\n'
    )
    (work / "sample").write_text("1..1\nok 1 passes\n")
    env = {"PATH": "/usr/bin:/bin", "HOME": str(scratch), "TRUEGREEN_CACHE_DIR": str(scratch / "cache")}
    return subprocess.run(
        [scratch / "a.out"],
        cwd=work,
        env=env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )


def test_every_function_survives_null_in_every_place(tmp_path):
    done = run_null_calls(tmp_path)
    assert done.returncode == 0, done.stderr[-4000:]
    called = {line.partition("(")[0] for line in done.stderr.splitlines()}
    assert called == {function.name for function in parse(flattened()).functions}


def test_a_new_function_that_uses_a_null_is_caught(tmp_path):
    done = run_null_calls(tmp_path, CARELESS)
    assert done.returncode != 0
    assert "tg_careless(options_, NULL)\ncalls.c" in done.stderr
