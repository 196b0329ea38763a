"""The public API, as its headers declare it."""

import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
INCLUDE = REPOSITORY / "include"
BASELINE = REPOSITORY / "tests" / "abi" / "baseline"
# The sanitised build is the one with debug information.
BUILD = REPOSITORY / "build" / "asan"
LIBRARY = BUILD / "src" / "libtruegreen.so"
SANITISERS = "-fsanitize=address,undefined"


@dataclass(frozen=True)
class Parameter:
    type: str  # as "const tg_options *"
    name: str


@dataclass(frozen=True)
class Function:
    result: str
    name: str
    parameters: list[Parameter]


@dataclass(frozen=True)
class Api:
    functions: list[Function]
    handles: list[str]
    records: dict[str, list[str]]  # to their members
    constants: list[str]


def flattened(include: Path = INCLUDE) -> str:
    """truegreen.h and all that it includes of ours, as one header without comments."""
    seen = set()

    def expand(name: str) -> str:
        if name in seen:
            return ""
        seen.add(name)
        text = re.sub(r" */\*.*?\*/", "", (include / name).read_text(), flags=re.DOTALL)
        return re.sub(r"#include <(truegreen/.+)>", lambda match: expand(match[1]), text)

    return re.sub(r"\n{2,}", "\n", expand("truegreen/truegreen.h")).lstrip()


def split_declaration(text: str) -> tuple[str, str]:
    """Gives ("const char *", "name") for "const char *name", less any array bound."""
    match = re.fullmatch(r"(.+?) ?(\w+)(\[.*\])?", " ".join(text.split()))
    if not match:
        raise ValueError(f"cannot read the declaration '{text}'")
    return match[1], match[2]


def parse(header: str) -> Api:
    functions = [
        Function(
            *split_declaration(head),
            [Parameter(*split_declaration(p)) for p in listed.split(",") if p != "void"],
        )
        for head, listed in re.findall(r"^TG_API ([^(]+)\(([^;]*)\);", header, re.MULTILINE)
    ]
    records = {
        name: [split_declaration(member)[1] for member in body.split(";")[:-1]]
        for name, body in re.findall(r"typedef struct (\w+) \{(.*?)\}", header, re.DOTALL)
    }
    enumerators = re.findall(r"\bTG_\w+", " ".join(re.findall(r"\benum\b[^{;]*\{(.*?)\}", header, re.DOTALL)))
    macros = re.findall(r"^#define (TG_\w+) [-(]*\d", header, re.MULTILINE)
    return Api(functions, re.findall(r"typedef struct (\w+) \1;", header), records, enumerators + macros)


def describe_abi(library: Path, include: Path = INCLUDE) -> str:
    """libabigail's account of the exported functions and their public types, free of this machine's paths."""
    only_public = ["--headers-dir", str(include), "--drop-private-types", "--exported-interfaces-only"]
    omitted = ["architecture", "comp-dir-path", "corpus-path", "elf-needed", "parameter-names", "show-locs"]
    words = ["abidw", *only_public, "--drop-undefined-syms", "--short-locs", "--type-id-style", "hash"]
    words += [f"--no-{name}" for name in omitted]
    # --headers-dir goes by file name alone, so it takes what src/capi/journal.h defines for public.
    handles = "|".join(re.findall(r"typedef struct (\w+) \1;", flattened(include)))
    with tempfile.NamedTemporaryFile("w") as opaque:
        print(f"[suppress_type]\nname_regexp = ^({handles})$\ndrop = yes", file=opaque, flush=True)
        return subprocess.check_output([*words, "--suppressions", opaque.name, str(library)], text=True)
