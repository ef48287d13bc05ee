"""JavaScript or TypeScript as tokens within their brackets, without its comments."""

import re
import sys
from dataclasses import dataclass, field

TEXT, WORD, OTHER = "text", "word", "other"  # any other token's kind is its own spelling

# What is left open takes the rest of its line or of the file, so that nothing is read twice.
_TOKEN = re.compile(
    r"""(?P<blank>\s+|//.*|\A\#!.*|/\*(?s:.*?)(?:\*/|\Z))
    |(?P<quote>["'])(?P<text>(?:\\(?s:.)|(?!(?P=quote))[^\\\n])*+)(?P=quote)?
    |(?P<word>[\w$]+)
    |\.\.\.|=>|[=!]==?|\+\+|--|(?s:.)""",
    re.VERBOSE,
)
_PATTERN = re.compile(r"/(?:\\.|\[(?:\\.|[^\]\\\n])*+\]?|[^/\\\n\[])*+/?")
_TEMPLATE = re.compile(r"((?:\\.|\$(?!\{)|[^`\\$])*+)(`|\$\{)?", re.DOTALL)
_ESCAPE = re.compile(
    r"\\(?:u\{([\da-fA-F]{1,6})\}|u([\da-fA-F]{4})|x([\da-fA-F]{2})|(.))", re.DOTALL
)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
_BEFORE_A_VALUE = {"return", "typeof", "case", "in", "of", "void", "yield", "await", "else", "do"}


@dataclass(frozen=True, slots=True)
class Token:
    """An opening bracket holds all up to the one that closes it."""

    kind: str
    text: str = ""
    inside: list["Token"] = field(default_factory=list)

    @property
    def spelling(self) -> str:
        """Of a word or a sign. A string never has that of code."""
        return self.text if self.kind == WORD else self.kind if self.kind != TEXT else '"'


def tokens_of(source: str) -> list[Token]:
    """Those at the top level."""
    opened, at = [Token("")], 0
    while found := _TOKEN.match(source, at):
        here, sign, start, at = opened[-1].inside, found[0], at, found.end()
        if found["blank"]:
            continue
        if found["quote"]:
            here.append(Token(TEXT, _unescaped(found["text"])))
        elif found["word"]:
            here.append(Token(WORD, sign))
        elif sign == "`" or (sign == "}" and opened[-1].kind == "${"):
            at = _read_template(source, at, opened, is_start=sign == "`")
        elif (
            sign == "/" and not _ends_in_a_value(here) and (found := _PATTERN.match(source, start))
        ):
            here.append(Token(OTHER))
            at = found.end()
        elif sign in ("(", "[", "{"):
            here.append(Token(sign))
            opened.append(here[-1])
        elif sign not in (")", "]", "}"):
            here.append(Token(sign))
        elif len(opened) > 1:
            opened.pop()
    return opened[0].inside


def _read_template(source: str, at: int, opened: list[Token], *, is_start: bool) -> int:
    """Up to its end or its next `${`. One that has no such part is plain text."""
    if not is_start:
        opened.pop()
    part = _TEMPLATE.match(source, at)
    if part and part[2] == "${":
        opened.append(Token("${"))
    elif part:
        opened[-1].inside.append(Token(TEXT, _unescaped(part[1])) if is_start else Token(OTHER))
    return part.end() if part else len(source)


def _ends_in_a_value(tokens: list[Token]) -> bool:
    """After one, a slash divides. Anywhere else it starts a regular expression."""
    before, last = [Token(""), Token(""), *tokens[-2:]][-2:]
    if last.kind == "!":  # TypeScript's `count! / 2`
        last = before
    elif last.kind == "(":
        return before.spelling not in ("if", "while", "for")
    if last.kind == WORD:
        return last.text not in _BEFORE_A_VALUE
    return last.kind in (TEXT, OTHER, "(", "[", "++", "--")


def _unescaped(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        if digits := escape[1] or escape[2] or escape[3]:
            return chr(min(int(digits, 16), sys.maxunicode))
        return _ESCAPED.get(escape[4], escape[4])

    halves = _ESCAPE.sub(character, text).encode("utf-16", "surrogatepass")
    return halves.decode("utf-16", "replace")
