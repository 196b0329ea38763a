"""Writes the files that derive from the headers and the option table. With --check, lists those that differ.

Each other module here has a function `files(api)`, which gives their text by path.
"""

import importlib
import sys
from pathlib import Path

from api import REPOSITORY, flattened, parse


def main() -> int:
    api = parse(flattened())
    checking = sys.argv[1:] == ["--check"]
    drifted = []
    for module in sorted(Path(__file__).parent.glob("*.py")):
        if module.stem in ("__main__", "api"):
            continue
        for name, text in importlib.import_module(module.stem).files(api).items():
            path = REPOSITORY / name
            if path.exists() and path.read_text() == text:
                continue
            drifted.append(name)
            if not checking:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text)
    for name in drifted:
        print(f"{name} is out of date; run ./dev generate" if checking else f"wrote {name}", file=sys.stderr)
    return int(checking and bool(drifted))


if __name__ == "__main__":
    sys.exit(main())
