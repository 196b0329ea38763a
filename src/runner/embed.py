"""Writes a C++ source whose function NAME gives the bytes of a file: embed.py NAME INPUT OUTPUT."""

import sys
from pathlib import Path

name, source, target = sys.argv[1:]
data = Path(source).read_bytes()
literal = "".join(f"\\{byte:03o}" for byte in data)
Path(target).write_text(
    "#include <string_view>\n"
    f'namespace tg {{ std::string_view {name}() {{ return {{"{literal}", {len(data)}}}; }} }}\n',
    encoding="ascii",
)
