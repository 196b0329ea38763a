"""Writes a C program that calls every function of an API with NULL in place of each of its pointers.

The other arguments are valid, so that the call gets as far as using the NULL. Handles come from the API's
own constructors. null_support.h holds the checks.
"""

from collections.abc import Collection, Iterator

from public_api import Api, Function, Parameter

# Calls get NULL for these: an error has no constructor, and the others need a server to be named.
NOT_MADE = {"tg_babysitter", "tg_error", "tg_forge", "tg_kube_cluster"}


def pointee(parameter: Parameter) -> str:
    return parameter.type.removeprefix("const ").rstrip(" *")


def is_handle_out(api: Api, parameter: Parameter) -> bool:
    return parameter.type == f"{pointee(parameter)} **" and pointee(parameter) in api.handles


def can_be_null(parameter: Parameter) -> bool:
    return parameter.type.endswith("*") or parameter.type == "tg_str"


def call(api: Api, function: Function, nulls: Collection[Parameter], keep: str = "") -> str:
    """A block that makes the call. A new handle of the type `keep` is left in the variable `made`."""
    before, arguments, checks = [], [], []
    after: list[str] = []
    record = "char"
    for parameter in function.parameters:
        name, base = f"{parameter.name}_", pointee(parameter)
        if parameter.type.endswith("*") and base not in api.handles:
            record = "char" if base == "void" else base
        if parameter in nulls:
            arguments.append("sized_null" if parameter.type == "tg_str" else "NULL")
            if is_handle_out(api, parameter) and base != "tg_error":
                checks.append("REQUIRE(status == TG_ERROR_ARGUMENT);")
        elif is_handle_out(api, parameter):
            before.append(f"{base} *{name} = NULL;")
            arguments.append(f"&{name}")
            checks.append(
                f"{'REQUIRE_ERROR_MATCHES' if base == 'tg_error' else 'REQUIRE_NULL_ON_FAILURE'}({name});"
            )
            after.insert(0, f"made = {name};" if base == keep else f"{base}_free({name});")
        elif base in api.handles:
            before.append(f"{base} *{name} = make_{base}();")
            arguments.append(name)
            after.append(f"{base}_free({name});")
        elif parameter.type.endswith("*"):
            element = parameter.type[:-1].replace("void", "char")
            before.append(f"{element} {name}[2] = {{{'*sample' if base == 'tg_str' else '0'}}};")
            arguments.append(name)
        elif parameter.type == "tg_str":
            arguments.append("*sample")
        elif parameter.name.endswith("stride"):
            arguments.append(f"sizeof({record})")
        else:
            arguments.append(
                "1" if parameter.name.endswith(("count", "size")) else f"({parameter.type}){{0}}"
            )
    statement = f"{function.name}({', '.join(arguments)})"
    checked = [f"CALL({statement});", *checks] if function.result == "tg_status" else [f"TRACE({statement});"]
    return "{ " + " ".join([*before, *checked, *after]) + " }\n"


def tokens(function: Function) -> list[Parameter]:
    """A new handle may keep its token, which would be freed too soon."""
    return [parameter for parameter in function.parameters if parameter.type == "tg_cancel *"]


def maker(api: Api, handle: str) -> str:
    """Tries the constructors, simplest first, with each sample text."""
    out = f"{handle} **"
    constructors = [
        f for f in api.functions if any(p.type == out for p in f.parameters) and handle not in NOT_MADE
    ]
    attempts = "".join(
        f"FOR_EACH_TEXT if (!made) {call(api, function, tokens(function), keep=handle)}"
        for function in sorted(constructors, key=lambda function: len(function.parameters))
    )
    return (
        f"static {handle} *make_{handle}(void) {{\n{handle} *made = NULL;\n"
        "static bool making;\nif (making) return NULL;\nmaking = true;\n"
        f"{attempts}{'REQUIRE(made);' if constructors else ''}\nmaking = false;\nreturn made;\n}}\n"
    )


def null_sets(function: Function) -> Iterator[list[Parameter]]:
    pointers = [parameter for parameter in function.parameters if can_be_null(parameter)]
    yield pointers
    if len(pointers) > 1:
        yield from ([parameter] for parameter in pointers)


def program(api: Api) -> str:
    declarations = "".join(f"static {handle} *make_{handle}(void);\n" for handle in api.handles)
    makers = "".join(maker(api, handle) for handle in api.handles)
    calls = "".join(
        f"FOR_EACH_TEXT {call(api, function, nulls)}"
        for function in api.functions
        for nulls in null_sets(function)
    )
    return f'#include "null_support.h"\n{declarations}{makers}int main(void) {{\n{calls}return 0;\n}}\n'
