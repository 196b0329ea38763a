"""The table of options in the manual."""

from api import NOTICE, REPOSITORY, Api, Option

PAGE = "docs/options.md"
MARKER = f"<!-- {NOTICE} From here on, the source is src/base/option_table.cpp. -->\n"


def row(option: Option) -> str:
    flag = f"{option.name} {option.value_name}".strip()
    cells = [
        f"`{flag}`" + (" (repeats)" if option.type == "list" else ""),
        f"`{option.default}`" if option.default not in ("", "false") else "",
        ", ".join(option.commands) or "library only",
        "yes" if option.in_settings else "",
        option.help,
    ]
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |\n"


def files(api: Api) -> dict[str, str]:
    prose = (REPOSITORY / PAGE).read_text().partition(MARKER)[0]
    head = "\n| Option | Default | Commands | In settings | Meaning |\n|---|---|---|---|---|\n"
    return {PAGE: prose + MARKER + head + "".join(map(row, api.options))}
