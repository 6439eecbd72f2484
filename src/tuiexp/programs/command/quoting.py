"""Which parts of a command line are quoted, by the rules of sh."""

import re

LITERAL = ("'", "\\", "#")
"""The kinds of quoting in which no character has a meaning for the shell."""
WORD_BOUNDARY = " \t\n;&|()<>`"
_CLOSERS = {"'": "'", '"': '"', "`": "`", "(": ")", "$(": ")", "$((": "))", "#": "\n"}
# A backslash doesn't escape a brace, which belongs to the template and not to the shell.
_TOKEN = re.compile(r"\$\(\(|\$\(|\)\)|\\[^{}]|.", re.DOTALL)


def scan_quotes(line: str, *, shell: bool = False) -> list[str]:
    """For each character and for the line's end, what opened the innermost quoting, if anything.

    Only a `shell` knows comments and substitutions. A quote counts as inside itself.
    """
    found, opened = list[str](), [""]
    while match := _TOKEN.match(line, place := len(found)):
        token, within = match[0], opened[-1]
        if within in LITERAL or (token == "))" and within != "$(("):
            token = token[0]
        openers = ("`", "$(", "$((") if within == '"' else _CLOSERS
        closes = token == _CLOSERS.get(within)
        mid_word = token == "#" and line[place - 1 : place] not in WORD_BOUNDARY
        if token in openers and (shell or token in "'\"") and not (closes or mid_word):
            opened += [] if within in LITERAL else [token]
        innermost = next(opener for opener in reversed(opened) if opener != "(")
        found += ["\\" if token[0] == "\\" and token[1:] else innermost] * len(token)
        if closes:
            opened.pop()
    return [*found, opened[-1]]


def unquoted(line: str, *, shell: bool = False) -> str:
    """The line with _ for each quoted character, and a newline for each one of a comment."""
    masks = {"'": "_", '"': "_", "\\": "_", "#": "\n"}
    return "".join(map(masks.get, scan_quotes(line, shell=shell), line))
