"""The Rust binding's raw crate, and the safe crate's enums, destructors and typed options."""

import re
import subprocess
import tempfile
from pathlib import Path

from api import NOTICE, REPOSITORY, Api, Option
from python import declarations, shared_words

SAFE = "bindings/rust/truegreen/src"
# In place of the system's headers, so that the output is the same on every machine.
PRELUDE = "#define bool _Bool\ntypedef __SIZE_TYPE__ size_t;\n" + "".join(
    f"typedef __{name.upper()}_TYPE__ {name}_t;\n"
    for name in ("int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64")
)
KEYWORDS = ("as", "continue", "for", "if", "in", "loop", "match", "ref", "type", "where")
BINDGEN = [
    *("bindgen", "--size_t-is-usize", "--no-layout-tests", "--no-prepend-enum-name", "--no-rustfmt-bindings"),
    *("--allowlist-function=tg_.*", "--allowlist-type=tg_.*", "--allowlist-var=TG_.*"),
    *("--with-derive-default", "--ctypes-prefix=::std::ffi"),
]


def raw_crate(api: Api) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        header = Path(scratch) / "truegreen.h"
        header.write_text(PRELUDE + declarations(api))
        items = subprocess.check_output([*BINDGEN, header, "--", "--target=x86_64-linux-gnu"], text=True)
    return (
        "//! Raw bindings to libtruegreen. The headers in include/truegreen are their reference.\n"
        "#![allow(non_camel_case_types)]\n\n" + re.sub(r"/\*.*?\*/", "", items).lstrip()
    )


def camel(name: str) -> str:
    return re.sub(r"[\W_]", "", name.title())


def enums(api: Api) -> str:
    text = "use crate::ffi::enumeration;\nuse crate::sys;\n"
    for name, values in api.enums.items():
        prefix = "_".join(shared_words([key for key in values if key != "TG_OK"])) + "_"
        text += f"\nenumeration! {{\n    {camel(name.removeprefix('tg_'))} = {name} {{\n"
        for key in values:
            text += f"        {camel(key.removeprefix(prefix).removeprefix('TG_'))} = {key},\n"
        text += "    }\n}\n"
    return text


def destructors(api: Api) -> str:
    return "use crate::ffi::Handle;\nuse crate::sys;\n" + "".join(
        f"\nimpl Handle for sys::{name} {{\n"
        f'const FREE: unsafe extern "C" fn(*mut Self) = sys::{name}_free; }}\n'
        for name in api.handles
    )


def prose(text: str) -> str:
    return re.sub(r"([<\[*])", r"\\\1", text)


def choice(option: Option) -> str:
    words = option.value_name.split("|")
    variants = "".join(f"/// `{word}`\n{camel(word)},\n" for word in words)
    return (
        f'\n/// The values of the option "{option.name}".\n#[derive(Clone, Copy, Debug, PartialEq, Eq)]\n'
        f"#[non_exhaustive]\npub enum {camel(option.name)} {{\n{variants}}}\n"
    )


def setter(option: Option) -> str:
    parameters, method, value = "value: impl AsRef<[u8]>", "set", "value"
    if option.value_name == "FD":
        parameters, method = "value: impl Into<std::os::fd::OwnedFd>", "set_descriptor"
    elif option.type in ("bool", "int"):
        parameters, value = f"value: {'bool' if option.type == 'bool' else 'i64'}", "value.to_string()"
    elif option.type == "duration":
        parameters, method = "value: std::time::Duration", "set_duration"
    elif option.is_path:
        parameters, value = "value: impl AsRef<std::path::Path>", "crate::Text::from(value.as_ref())"
    elif "=" in option.value_name:
        parameters, value = "key: &str, value: &str", 'format!("{key}={value}")'
    elif "|" in option.value_name:
        arms = (f'{camel(option.name)}::{camel(word)} => "{word}",' for word in option.value_name.split("|"))
        parameters, value = f"value: {camel(option.name)}", f"match value {{ {''.join(arms)} }}"
    notes = "/// Each call adds one.\n" if option.type == "list" else ""
    if option.default not in ("", "false") and option.value_name != "FD":
        notes += f"/// The default is `{option.default}`.\n"
    name = f"r#{option.name}" if option.name in KEYWORDS else option.name.replace("-", "_")
    return (
        f"/// {prose(option.help)}\n{notes}pub fn {name}(self, {parameters}) -> Self {{\n"
        f'self.{method}("{option.name}", {value})\n}}\n'
    )


def options(api: Api) -> str:
    descriptors = ", ".join(f'"{option.name}"' for option in api.options if option.value_name == "FD")
    return (
        "//! The values of the options that take one of a few words.\n\nuse crate::Options;\n\n"
        f"pub(crate) const DESCRIPTOR_OPTIONS: &[&str] = &[{descriptors}];\n"
        + "".join(choice(option) for option in api.options if "|" in option.value_name)
        + "\nimpl Options {\n"
        + "\n".join(map(setter, api.options))
        + "}\n"
    )


def formatted(source: str) -> str:
    return subprocess.check_output(["rustfmt"], input=f"// {NOTICE}\n\n{source}", cwd=REPOSITORY, text=True)


def files(api: Api) -> dict[str, str]:
    return {
        "bindings/rust/sys/lib.rs": formatted(raw_crate(api)),
        f"{SAFE}/enums.rs": formatted(enums(api)),
        f"{SAFE}/destructors.rs": formatted(destructors(api)),
        f"{SAFE}/choices.rs": formatted(options(api)),
    }
