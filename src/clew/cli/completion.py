"""Shell completion. Each shell's script only passes the line back to clew, which asks its own parser."""

import argparse

from clew.cli import parser as parsing
from clew.cli.commands import COMMANDS
from clew.cli.reply import Reply
from clew.here import Here

Offers = dict[str, str]  # a word, and what it does

SCRIPTS = {
    "bash": """\
_clew() {
    local word
    COMPREPLY=()
    while IFS= read -r word; do
        COMPREPLY+=("$(printf %q "$word")")
    done < <(clew completion bash -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _clew clew""",
    "zsh": """\
#compdef clew
_clew() {
    local -a offers=(${(f)"$(clew completion zsh -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
    _describe clew offers || _files
}
if [[ $funcstack[1] == _clew ]]; then _clew; else compdef _clew clew; fi""",
    "fish": """\
function __clew_offers
    set -l current (commandline -ct)
    set -l offers (clew completion fish -- (commandline -opc)[2..] "$current" 2>/dev/null)
    string join \\n -- $offers
    set -q offers[1]; or __fish_complete_path "$current"
end
complete -c clew -f -a '(__clew_offers)'""",
}


def configure_completion(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=SCRIPTS, help="the shell to print the script for")
    parser.add_argument("words", nargs="*", default=[], help=argparse.SUPPRESS)
    parser.epilog = (
        "examples:\n"
        '  eval "$(clew completion bash)"    in ~/.bashrc\n'
        '  eval "$(clew completion zsh)"     in ~/.zshrc, after compinit\n'
        "  clew completion fish | source     in ~/.config/fish/config.fish"
    )


def run_completion(args: argparse.Namespace, here: Here) -> Reply:
    if not args.words:
        return Reply(SCRIPTS[args.shell])
    # bash makes `--format=json` three words.
    *typed, current = [word for word in args.words[:-1] if word != "="] + [args.words[-1].lstrip("=")]
    offers = {
        word: about for word, about in _offers(typed, current, here).items() if word.startswith(current)
    }
    return Reply("\n".join(_line(args.shell, word, about) for word, about in offers.items()), offers)


def subcommands(parser: argparse.ArgumentParser) -> dict[str, argparse.ArgumentParser]:
    actions = (action for action in parser._actions if isinstance(action, argparse._SubParsersAction))
    return {name: inner for action in actions for name, inner in action.choices.items()}


def _line(shell: str, word: str, about: str) -> str:
    if shell == "zsh":
        return word.replace(":", r"\:") + f":{about}" * bool(about)
    return f"{word}\t{about}" if shell == "fish" else word


def _offers(typed: list[str], current: str, here: Here) -> Offers:
    name = next((word for word in typed if word in COMMANDS), "")
    # Before a command is named, only the options that all share can have been typed.
    parser: argparse.ArgumentParser = parsing.build(name or "grep")
    positionals = 0
    awaiting = None  # the option whose value comes next
    for word in typed[typed.index(name) + 1 :] if name else typed:
        option = parser._option_string_actions.get(word)
        if not (awaiting or word.startswith("-")):
            inner = subcommands(parser).get(word)
            parser, positionals = (inner, 0) if inner else (parser, positionals + 1)
        awaiting = option if option and option.nargs != 0 else None

    if awaiting:
        return _values(awaiting, here)
    shown = [action for action in parser._actions if action.help != argparse.SUPPRESS]
    if current.startswith("-"):
        return {flag: action.help or "" for action in shown for flag in action.option_strings}
    if not name:
        return {} if positionals else {word: command.summary for word, command in COMMANDS.items()}
    for at, action in enumerate(action for action in shown if not action.option_strings):
        if at == positionals or action.nargs in ("*", "+"):
            return _values(action, here)
    return {}


def _values(action: argparse.Action, here: Here) -> Offers:
    if action.choices:
        return dict.fromkeys(map(str, action.choices), "")
    if action.dest == "vault":
        return {vault.id: vault.label for vault in here.registry.vaults}
    if action.dest == "harnesses":
        from clew import harnesses

        return {name: harnesses.load(name).LABEL for name in harnesses.NAMES}
    if action.dest == "thread":
        from clew.vault import catalog

        return {session.thread: session.status for session in catalog.sessions(here.vault)}
    return {}
