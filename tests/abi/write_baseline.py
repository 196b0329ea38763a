"""Records today's ABI under baseline/. Run it as ./dev abi-baseline."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from public_api import BASELINE, INCLUDE, LIBRARY, Api, describe_abi, flattened, parse

NOTICE = "/* Written by ./dev abi-baseline. */\n"
INCLUDES = "#include <truegreen/truegreen.h>\n"
MEMBER_SIZE = "#define MEMBER_SIZE(record, member) sizeof(((record *)0)->member)\n"


def pinned_expressions(api: Api) -> Iterator[str]:
    """A record may grow at its end, so its own size is not among them."""
    yield from api.constants
    for record, members in api.records.items():
        for member in members:
            yield f"offsetof({record}, {member})"
            yield f"MEMBER_SIZE({record}, {member})"


def pins(api: Api) -> str:
    prints = "".join(
        f'printf("_Static_assert({text} == %lld, \\"changed\\");\\n", (long long)({text}));\n'
        for text in pinned_expressions(api)
    )
    source = f"#include <stdio.h>\n{INCLUDES}{MEMBER_SIZE}int main(void) {{\n{prints}}}\n"
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch) / "pins"
        subprocess.run(["cc", f"-I{INCLUDE}", "-xc", "-", "-o", program], input=source, text=True, check=True)
        return INCLUDES + MEMBER_SIZE + subprocess.check_output([program], text=True)


def main() -> None:
    header = flattened()
    (BASELINE / "truegreen").mkdir(parents=True, exist_ok=True)
    (BASELINE / "truegreen" / "truegreen.h").write_text(NOTICE + header)
    (BASELINE / "pins.c").write_text(NOTICE + pins(parse(header)))
    (BASELINE / "libtruegreen.abi").write_text(describe_abi(LIBRARY))
    print(f"wrote {BASELINE}")


if __name__ == "__main__":
    main()
