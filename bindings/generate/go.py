"""The Go binding's raw layer, its twin for builds without the library, and the typed options.

A wrapper has its function's name in camel case. It takes and returns plain Go values, and an error last:

    tg_X *, const tg_X *                 *X, which may be nil; it is locked during the call
    tg_str, numbers, enums               string, Go's numbers, int
    const T *items, count [, stride]     []T
    const T *record, stride              T
    T *out, count [, stride]             []T, which the call fills
    tg_X **, tg_text **, T * [, stride]  a result: *X, string, T

In a record, `const T *items` with the count (and stride) after it is a []T.
"""

import subprocess
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field

from api import NOTICE, Api, Declaration, Function, Option
from python import shared_words

MODULE = "bindings/go"
WITH_LIBRARY = "linux && cgo && !notruegreen"
SCALARS = {"bool": "bool", "int": "int", "size_t": "int", "double": "float64"} | {
    f"{sign}int{bits}_t": f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)
}
# The types that say that several threads may change them at once.
SHARED = {"tg_cancel", "tg_checker", "tg_journal"}
# These reach Go as an error and a string.
ABSORBED = {"tg_error", "tg_text"}
KEYWORDS = {"chan", "defer", "func", "go", "import", "interface", "map", "package", "range", "select", "type"}
SPELLINGS = {word.lower(): word for word in ("API", "CA", "FD", "HTML", "ID", "JSON", "JUnit", "TLS", "URL")}


def camel(name: str) -> str:
    words = name.removeprefix("tg_").replace("-", "_").split("_")
    return "".join(SPELLINGS.get(word, word.title()) for word in words)


@dataclass
class Value:
    """A parameter or a member, with the count and the stride that follow it."""

    name: str
    base: str
    depth: int  # of pointers
    is_const: bool
    count: str = ""
    stride: str = ""


def grouped(api: Api, declarations: list[Declaration]) -> Iterator[Value]:
    rest = list(declarations)
    while rest:
        item = rest.pop(0)
        base = item.type.removeprefix("const ").rstrip(" *")
        value = Value(item.name, base, item.type.count("*"), item.type.startswith("const "))
        while value.depth == 1 and base not in api.handles and rest and rest[0].type == "size_t":
            if rest[0].name.endswith(("stride", "size")) and not value.stride:
                value.stride = rest.pop(0).name
            elif rest[0].name.endswith("count") and not value.count:
                value.count = rest.pop(0).name
            else:
                break
        yield value


def go_type(api: Api, base: str) -> str:
    if base == "tg_str":
        return "string"
    if base in api.records:
        return camel(base)
    if base not in api.enums and base not in SCALARS:
        raise ValueError(f"{__file__} has no Go type for '{base}'")
    return SCALARS.get(base, "int")


def to_c(api: Api, base: str, value: str) -> str:
    return f"encode{camel(base)}(c, {value})" if base in api.records else f"C.{base}({value})"


def to_go(api: Api, base: str, value: str) -> str:
    address = value[1:] if value.startswith("*") else "&" + value
    return f"decode{camel(base)}({address})" if base in api.records else f"{go_type(api, base)}({value})"


def array_to_c(api: Api, base: str, items: str) -> str:
    element = f"func(c *call, item {go_type(api, base)}) C.{base} {{ return {to_c(api, base, 'item')} }}"
    return f"encodeAll(c, {items}, {f'encode{camel(base)}' if base in api.records else element})"


def decoder(api: Api, base: str) -> str:
    element = f"func(item *C.{base}) {go_type(api, base)} {{ return {to_go(api, base, '*item')} }}"
    return f"decode{camel(base)}" if base in api.records else element


def member(name: str) -> str:
    return "_" + name if name in KEYWORDS else name


def converters(api: Api, record: str) -> str:
    encoded, decoded = [], []
    for value in grouped(api, api.records[record]):
        ours, theirs, size = camel(value.name), member(value.name), f"C.sizeof_{value.base}"
        if not value.depth:
            encoded.append(f"{theirs}: {to_c(api, value.base, f'r.{ours}')},")
            decoded.append(f"{ours}: {to_go(api, value.base, f'r.{theirs}')},")
            continue
        if not value.count:
            raise ValueError(f"{record}.{value.name} needs a member after it whose name ends in 'count'")
        encoded.append(f"{theirs}: {array_to_c(api, value.base, f'r.{ours}')},")
        encoded.append(f"{value.count}: C.size_t(len(r.{ours})),")
        if value.stride:
            encoded.append(f"{value.stride}: {size},")
            size = f"r.{value.stride}"
        decoded.append(f"{ours}: decodeAll(r.{theirs}, r.{value.count}, {size}, {decoder(api, value.base)}),")
    name = camel(record)
    lines = [
        f"func encode{name}(c *call, r {name}) C.{record} {{",
        f"return C.{record}{{",
        *encoded,
        "}\n}\n",
    ]
    lines += [f"func decode{name}(r *C.{record}) {name} {{", f"return {name}{{", *decoded, "}\n}\n"]
    return "\n".join(lines)


@dataclass
class Wrapper:
    parameters: list[str] = field(default_factory=list)
    results: list[str] = field(default_factory=list)  # their types
    before: list[str] = field(default_factory=list)
    arguments: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    returned: list[str] = field(default_factory=list)

    def give(self, result: str, expression: str) -> None:
        self.results.append(result)
        self.returned.append(expression)

    def signature(self, function: Function) -> str:
        results = "".join(f"_ {result}, " for result in self.results)
        return f"func {camel(function.name)}({', '.join(self.parameters)}) ({results}err error)"


def add_handle(wrapper: Wrapper, value: Value, name: str) -> None:
    handle = camel(value.base)
    if value.depth == 1:
        wrapper.parameters.append(f"{name} *{handle}")
        access = "shared" if value.is_const or value.base in SHARED else "exclusive"
        wrapper.before.append(f"{name}C := (*C.{value.base})(c.hold((*handle)({name}), {access}))")
        wrapper.arguments.append(f"{name}C")
        return
    wrapper.before.append(f"var {name}C *C.{value.base}")
    wrapper.arguments.append(f"&{name}C")
    if value.base == "tg_error":
        wrapper.after.insert(0, f"if result != C.TG_OK {{ err = takeError(result, {name}C); return }}")
    elif value.base == "tg_text":
        wrapper.give("string", f"takeText({name}C)")
    else:
        free = "nil" if value.is_const else f"free{handle}"
        wrapper.give(f"*{handle}", f"(*{handle})(c.adopt(unsafe.Pointer({name}C), {free}))")


def add_value(api: Api, wrapper: Wrapper, value: Value, name: str) -> None:
    base, ours = value.base, go_type(api, value.base)
    if not value.depth:
        wrapper.parameters.append(f"{name} {ours}")
        wrapper.arguments.append(f"borrow({name})" if base == "tg_str" else to_c(api, base, name))
    elif value.depth == 2:
        wrapper.before.append(f"var {name}C *C.{base}")
        wrapper.arguments.append(f"&{name}C")
        wrapper.give(ours, to_go(api, base, f"*{name}C"))
    elif value.is_const:
        wrapper.parameters.append(f"{name} {'[]' * bool(value.count)}{ours}")
        wrapper.arguments.append(array_to_c(api, base, name if value.count else f"[]{ours}{{{name}}}"))
    elif value.count:
        wrapper.parameters.append(f"{name} []{ours}")
        wrapper.before.append(f"{name}C := allocate[C.{base}](c, len({name}))")
        wrapper.arguments.append(f"unsafe.SliceData({name}C)")
        wrapper.after.append(
            f"for i := range int(result) {{ {name}[i] = {to_go(api, base, f'{name}C[i]')} }}"
        )
    else:
        wrapper.before.append(f"var {name}C C.{base}")
        wrapper.arguments.append(f"&{name}C")
        wrapper.give(ours, to_go(api, base, f"{name}C"))
    wrapper.arguments += [f"C.size_t(len({name}))"] * bool(value.count)
    wrapper.arguments += [f"C.sizeof_{base}"] * bool(value.stride)


def wrap(api: Api, function: Function) -> Wrapper:
    wrapper = Wrapper()
    borrowed = function.result.removeprefix("const ").removesuffix(" *")
    if function.result == "const char *":
        wrapper.give("string", "C.GoString(result)")
    elif borrowed in api.handles:
        wrapper.give(f"*{camel(borrowed)}", f"(*{camel(borrowed)})(c.adopt(unsafe.Pointer(result), nil))")
    elif function.result not in ("void", "tg_status"):
        wrapper.give(go_type(api, function.result), to_go(api, function.result, "result"))
    for value in grouped(api, function.parameters):
        # The prefix keeps a parameter from hiding a name of Go's or of ours.
        name = "the" + camel(value.name)
        if value.base in api.handles:
            add_handle(wrapper, value, name)
        else:
            add_value(api, wrapper, value, name)
    return wrapper


def handles(api: Api) -> list[str]:
    return [name for name in api.handles if name not in ABSORBED]


def wrapped(api: Api) -> list[Function]:
    frees = {f"{name}_free" for name in api.handles}
    absorbed = tuple(f"{name}_" for name in ABSORBED)
    return [f for f in api.functions if f.name not in frees and not f.name.startswith(absorbed)]


def calls(api: Api) -> str:
    parts = [f"//go:build {WITH_LIBRARY}\n\npackage raw"]
    parts.append('// #include <truegreen/truegreen.h>\nimport "C"\n\nimport "unsafe"')
    parts += [converters(api, record) for record in api.records if record != "tg_str"]
    for name in handles(api):
        parts.append(f"func free{camel(name)}(p unsafe.Pointer) {{ C.{name}_free((*C.{name})(p)) }}")
    for function in wrapped(api):
        wrapper = wrap(api, function)
        call = (
            f"{'result := ' * (function.result != 'void')}C.{function.name}({', '.join(wrapper.arguments)})"
        )
        lines = [wrapper.signature(function) + " {", "c := new(call)", "defer c.end()", *wrapper.before]
        lines += ["if err = c.err; err != nil { return }", call, *wrapper.after]
        parts.append("\n".join([*lines, f"return {', '.join([*wrapper.returned, 'nil'])}", "}"]))
    return "\n\n".join(parts)


def twin(api: Api) -> str:
    parts = [f"//go:build !({WITH_LIBRARY})\n\npackage raw"]
    parts += [wrap(api, f).signature(f) + " {\nerr = ErrUnavailable\nreturn\n}" for f in wrapped(api)]
    return "\n\n".join(parts)


def types(api: Api) -> str:
    parts = ["package raw", "const (\n" + "".join(f"{k} = {v}\n" for k, v in api.constants.items()) + ")"]
    for name, values in api.enums.items():
        prefix = "_".join(shared_words([key for key in values if key != "TG_OK"])) + "_"
        words = {key: key.removeprefix(prefix).removeprefix("TG_").lower() for key in values}
        rows = "".join(f'{key}: "{word.replace("_", " ")}",\n' for key, word in words.items())
        parts.append(f"var {camel(name)}Names = Names{{\n{rows}}}")
    for name in handles(api):
        parts.append(f"type {camel(name)} handle")
        parts.append(f"func {camel(name)}Free(h *{camel(name)}) {{ (*handle)(h).close() }}")
    for name, members in api.records.items():
        if name != "tg_str":
            fields = (
                f"{camel(v.name)} {'[]' * v.depth}{go_type(api, v.base)}\n" for v in grouped(api, members)
            )
            parts.append(f"type {camel(name)} struct {{\n{''.join(fields)}}}")
    return "\n\n".join(parts)


def option_function(option: Option) -> str:
    parameter, values = {
        "bool": ("on bool", "[]string{strconv.FormatBool(on)}"),
        "int": ("number int", "[]string{strconv.Itoa(number)}"),
        "duration": (
            "duration time.Duration",
            '[]string{strconv.FormatInt(duration.Milliseconds(), 10) + "ms"}',
        ),
        "text": ("value string", "[]string{value}"),
        "list": ("values ...string", "values"),
    }[option.type]
    name = "With" + camel(option.name)
    spelling = f" ({option.value_name})" if option.type in ("text", "list") else ""
    default = f" The default is {option.default}." if option.default and option.type != "bool" else ""
    comment = f'{name} sets the option "{option.name}"{spelling}. {option.help}{default}'
    comment = textwrap.fill(comment, 110, initial_indent="// ", subsequent_indent="// ")
    return f'{comment}\nfunc {name}({parameter}) Option {{\nreturn Option{{"{option.name}", {values}}}\n}}'


def options(api: Api) -> str:
    head = 'package truegreen\n\nimport (\n"strconv"\n"time"\n)'
    return "\n\n".join([head, *map(option_function, api.options)])


def formatted(source: str) -> str:
    return subprocess.check_output(["gofmt"], input=f"// {NOTICE}\n\n{source}\n", text=True)


def files(api: Api) -> dict[str, str]:
    return {
        f"{MODULE}/internal/raw/types_generated.go": formatted(types(api)),
        f"{MODULE}/internal/raw/calls_generated.go": formatted(calls(api)),
        f"{MODULE}/internal/raw/unavailable_generated.go": formatted(twin(api)),
        f"{MODULE}/options_generated.go": formatted(options(api)),
    }
