"""The man page and the completions, read by the real programs, agree with --help."""

import os
import re
import select
import subprocess

import pytest

# zsh completes only on a terminal, where this notes each match that it adds.
ZSH_SETUP = r"""
fpath=($PWD $fpath)
unsetopt auto_list
autoload compinit && compinit -u -D
compadd() {
    local -a found
    [[ $* == *-[ADO]\ * ]] || { builtin compadd -O found "$@"; print -l -- $found >>offered }
    builtin compadd "$@"
}
complete-and-say() { zle complete-word; print DONE }
zle -N complete-and-say && bindkey '^I' complete-and-say
zle-line-init() { print READY }
zle -N zle-line-init
"""
BASH = r"""
source ./_truegreen
read -ra COMP_WORDS <<<"$1"
[[ $1 != *' ' ]] || COMP_WORDS+=('')
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
_truegreen
printf '%s\n' "${COMPREPLY[@]}"
"""
FISH = "source ./_truegreen; complete -C $argv[1] | cut -f1"


def complete_in_bash(project, line):
    return project.execute("bash", "-c", BASH, "bash", line).stdout


def complete_in_fish(project, line):
    return project.execute("fish", "--no-config", "-c", FISH, line).stdout


def complete_in_zsh(project, line):
    def await_word(word):
        shown = b""
        while word not in shown:
            assert select.select([terminal], [], [], 60)[0], shown
            shown += os.read(terminal, 4096)

    project.write(".zshrc", ZSH_SETUP)
    offered = project.write("offered", "")
    terminal, device = os.openpty()
    env = project.env | {"ZDOTDIR": str(project.root), "TERM": "xterm"}
    streams = {"stdin": device, "stdout": device, "stderr": device}
    with subprocess.Popen(
        ["zsh", "-d", "-i"], cwd=project.root, env=env, start_new_session=True, **streams
    ) as shell:
        try:
            await_word(b"READY")
            os.write(terminal, f"{line}\t".encode())
            await_word(b"DONE")
        finally:
            shell.kill()
            os.close(terminal)
            os.close(device)
    return offered.read_text()


COMPLETERS = {"bash": complete_in_bash, "fish": complete_in_fish, "zsh": complete_in_zsh}


def help_pages(project, path=()):
    """Yields each command path with the subcommands and flags that its --help lists."""
    options, _, subcommands = project.truegreen(*path, "--help").stdout.partition("Subcommands:")
    children = set(re.findall(r"^  ([a-z-]+)", subcommands, re.MULTILINE))
    yield (
        " ".join(("truegreen", *path)),
        children,
        set(re.findall(r"^  (?:-[a-z],)?(--[a-z0-9-]+)", options, re.MULTILINE)),
    )
    for child in sorted(children):
        yield from help_pages(project, (*path, child))


def test_the_man_page_has_every_subcommand_with_its_flags(project):
    project.env |= {"MANWIDTH": "200", "LC_ALL": "C.UTF-8"}
    page = project.execute("man", "--warnings=w", "-l", "-", input=project.truegreen("manual").stdout)
    assert page.stderr == ""
    sections = dict(re.findall(r"^   (\S.*)\n((?:(?: {7}.*)?\n)+)", page.stdout, re.MULTILINE))
    expected = {path: flags - {"--help"} for path, children, flags in help_pages(project) if not children}
    assert expected == {
        f"truegreen {path}": set(re.findall(r"^ {7}(--[a-z0-9-]+)", text, re.MULTILINE))
        for path, text in sections.items()
    }


@pytest.fixture(params=COMPLETERS)
def offered(project, request):
    project.write("_truegreen", project.truegreen("completion", request.param).stdout)
    project.env["HOME"] = str(project.state)
    return lambda line: set(COMPLETERS[request.param](project, line).split())


def test_completion_offers_every_subcommand_and_flag(project, offered):
    for path, children, flags in help_pages(project):
        if children:
            assert {word for word in offered(f"{path} ") if not word.startswith("-")} == children
        else:
            assert offered(f"{path} --") == flags


def test_completion_offers_a_flags_values(offered):
    assert offered("truegreen run --retries 1 --flaky ") == {"fail", "pass"}


def test_completion_offers_no_flag_of_ours_inside_the_command(offered):
    assert "--flaky" not in offered("truegreen run -- some-runner --f")
