"""The library keeps the ABI of baseline/. After a deliberate change, run ./dev abi-baseline.

Each check gives its complaints as text, and is also shown a library or a header that was broken on purpose.
"""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from public_api import (
    BASELINE,
    BUILD,
    INCLUDE,
    LIBRARY,
    REPOSITORY,
    SANITISERS,
    describe_abi,
    flattened,
    parse,
)

HERE = Path(__file__).parent


def complaints(*words, **options):
    done = subprocess.run(words, capture_output=True, text=True, check=False, **options)
    return f"exit {done.returncode}\n{done.stdout}{done.stderr}" if done.returncode else ""


def declared(include):
    return {function.name for function in parse(flattened(include)).functions}


def export_mismatches(library):
    listed = subprocess.check_output(
        ["nm", "--dynamic", "--defined-only", "--just-symbols", library], text=True
    )
    exported = set(listed.split()) - {"TRUEGREEN_0"}
    return exported ^ {f"{name}@@TRUEGREEN_0" for name in declared(INCLUDE)}


def abi_breaks(library, include, scratch):
    (scratch / "today.abi").write_text(describe_abi(library, include))
    return complaints("abidiff", "--no-added-syms", BASELINE / "libtruegreen.abi", scratch / "today.abi")


def moved_pins(include):
    return complaints("cc", "-fsyntax-only", f"-I{include}", BASELINE / "pins.c")


def old_client_failure(library, scratch):
    sources = [HERE / "old_client.c", HERE / "main_calls.c"]
    subprocess.run(["cc", SANITISERS, f"-I{BASELINE}", *sources, LIBRARY], cwd=scratch, check=True)
    (scratch / "work").mkdir()
    env = {"PATH": "/usr/bin:/bin", "LD_LIBRARY_PATH": str(library.parent)}
    return complaints(scratch / "a.out", scratch / "work", scratch / "cache", env=env)


def test_exactly_the_declared_functions_are_exported():
    assert export_mismatches(LIBRARY) == set()
    assert export_mismatches(REPOSITORY / "build/release/src/libtruegreen.so") == set()
    assert all(name.startswith("tg_") for name in declared(INCLUDE))


def test_abidiff_finds_no_break(tmp_path):
    assert not abi_breaks(LIBRARY, INCLUDE, tmp_path)


def test_offsets_and_constants_are_pinned():
    assert not moved_pins(INCLUDE)


def test_a_client_built_with_the_baselines_headers_runs(tmp_path):
    assert not old_client_failure(LIBRARY, tmp_path)


def test_the_baseline_guards_all_of_todays_api():
    assert parse(flattened(BASELINE)) == parse(flattened(INCLUDE)), "run ./dev abi-baseline"


def test_the_baseline_describes_every_function_and_no_machine():
    description = (BASELINE / "libtruegreen.abi").read_text()
    assert set(re.findall(r"<function-decl name='(\w+)'", description)) == declared(BASELINE)
    assert not re.findall(r"path='[^']*/", description)


def edited_headers(scratch, name, old, new):
    include = shutil.copytree(INCLUDE, scratch / "include")
    header = include / "truegreen" / name
    text, count = re.subn(old, new, header.read_text())
    assert count == 1
    header.write_text(text)
    return include


def relinked(scratch, include, exports):
    """The library again, with just capi/options.cpp compiled anew, against `include`."""
    commands = json.loads((BUILD / "compile_commands.json").read_text())
    [entry] = [entry for entry in commands if entry["file"].endswith("src/capi/options.cpp")]
    flags = [word for word in shlex.split(entry["command"]) if word.startswith(("-D", "-I", "-f", "-std"))]
    compiler = ["c++", "-g", f"-I{include}", *flags]
    subprocess.run([*compiler, "-c", entry["file"], "-o", scratch / "options.o"], cwd=BUILD, check=True)

    ours = [BUILD / e["output"] for e in commands if "libtruegreen.a.p" in e["output"] and e != entry]
    needed = re.findall(r"NEEDED +(\S+)", subprocess.check_output(["objdump", "-p", LIBRARY], text=True))
    (scratch / "exports.map").write_text(f"TRUEGREEN_0 {{ {exports} }};")
    library = scratch / "libtruegreen.so.0"
    link = ["c++", "-shared", SANITISERS, "-Wl,--version-script=exports.map", f"-Wl,-soname,{library.name}"]
    subprocess.run(
        [*link, "options.o", *ours, *(f"-l:{name}" for name in needed), "-o", library],
        cwd=scratch,
        check=True,
    )
    return library


def test_a_moved_member_is_caught(tmp_path):
    include = edited_headers(
        tmp_path, "options.h", "tg_option_type type;", "tg_option_type type __attribute__((aligned(32)));"
    )
    assert "offsetof" in moved_pins(include)
    library = relinked(tmp_path, include, "global: tg_*; local: *;")
    assert export_mismatches(library) == set()
    assert "'tg_option_type type' offset changed" in abi_breaks(library, include, tmp_path)
    assert "no option is named retries" in old_client_failure(library, tmp_path)


def test_a_changed_constant_is_caught(tmp_path):
    include = edited_headers(tmp_path, "findings.h", "TG_VERDICT_WAITING = 3", "TG_VERDICT_WAITING = 4")
    assert "TG_VERDICT_WAITING" in moved_pins(include)


def test_a_lost_function_and_leaked_symbols_are_caught(tmp_path):
    library = relinked(tmp_path, INCLUDE, "global: tg_*; _ZNSt*; local: tg_options_new; *;")
    mismatches = export_mismatches(library)
    assert "tg_options_new@@TRUEGREEN_0" in mismatches
    assert any(name.startswith("_ZNSt") for name in mismatches)
    assert "undefined symbol: tg_options_new" in old_client_failure(library, tmp_path)
    assert re.search(r"\[D\].*tg_options_new", abi_breaks(library, INCLUDE, tmp_path))
