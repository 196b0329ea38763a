"""The Python binding's raw layer: cffi's declarations, the enums and the typed options."""

import subprocess
import sys
from itertools import takewhile

from api import NOTICE, Api, Declaration, Option

PACKAGE = "bindings/python/truegreen"


def declare(item: Declaration) -> str:
    return item.type + ("" if item.type.endswith("*") else " ") + item.name


def declarations(api: Api) -> str:
    lines = [f"/* {NOTICE} */"]
    lines += [f"#define {name} {value}" for name, value in api.macros.items()]
    lines += [f"typedef struct {name} {name};" for name in api.handles]
    for name, values in api.enums.items():
        lines.append(
            f"typedef enum {name} {{ {', '.join(f'{k} = {v}' for k, v in values.items())} }} {name};"
        )
    for name, members in api.records.items():
        lines.append(
            f"typedef struct {name} {{ {' '.join(declare(member) + ';' for member in members)} }} {name};"
        )
    for function in api.functions:
        parameters = ", ".join(map(declare, function.parameters)) or "void"
        lines.append(f"{declare(Declaration(function.result, function.name))}({parameters});")
    return "\n".join(lines) + "\n"


def shared_words(names: list[str]) -> list[str]:
    columns = zip(*(name.split("_")[:-1] for name in names), strict=False)
    return [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]


def enums(api: Api) -> str:
    text = "from enum import IntEnum\n"
    for name, values in api.enums.items():
        prefix = "_".join(shared_words([key for key in values if key != "TG_OK"])) + "_"
        text += f"class {name.removeprefix('tg_').title().replace('_', '')}(IntEnum):\n"
        for key, value in values.items():
            text += f"    {key.removeprefix(prefix).removeprefix('TG_')} = {value}\n"
    return text


def annotation(option: Option) -> str:
    text = "StrPath" if option.is_path else "str"
    if "|" in option.value_name:
        text = f"Literal{option.value_name.split('|')!r}"
    if "=" in option.value_name:
        return "Mapping[str, str] | Sequence[str]"
    return {"duration": "timedelta | str", "text": text, "list": f"Sequence[{text}]"}.get(
        option.type, option.type
    )


def options(api: Api) -> str:
    text = (
        "# ruff: noqa: E501\nfrom collections.abc import Mapping, Sequence\nfrom datetime import timedelta\n"
        "from os import PathLike\n"
        "from typing import Literal, TypedDict\n\nStrPath = str | PathLike[str]\n"
        "class Options(TypedDict, total=False):\n"
        '    """The keyword arguments that calls take as options."""\n\n'
    )
    for option in api.options:
        text += f"    {option.name.replace('-', '_')}: {annotation(option)}\n    {option.help!r}\n"
    return text


def formatted(source: str) -> str:
    command = [sys.executable, "-m", "ruff", "format", "--stdin-filename", f"{PACKAGE}/generated.py"]
    return subprocess.check_output(command, input=f"# {NOTICE}\n{source}", text=True)


def files(api: Api) -> dict[str, str]:
    return {
        "bindings/python/declarations.cdef": declarations(api),
        f"{PACKAGE}/_enums.py": formatted(enums(api)),
        f"{PACKAGE}/_option_names.py": formatted(options(api)),
    }
