"""The agents that a TypeScript or JavaScript file exports, read without running it."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import Any

from cliq.core.formats.cendriix.tokens import TEXT, WORD, Token, tokens_of

_CLIQ_SDK = "@getcliqio/cliq-sdk"
_DECLARES = ("const", "let", "var")
_STARTS = (*_DECLARES, "exports", "default", "type", ";")
_LONGEST_HEAD = 40  # tokens, from `export` to the object


def objects_in(source: str) -> Iterator[dict[str, Any]]:
    """The members of each exported agent. One that is no literal is `...`."""
    top = tokens_of(source)
    if any(each.text == _CLIQ_SDK for token in top for each in (token, *token.inside)):
        return
    exported, names_sdk = set(_names_exported(top)), "@cendriix/sdk" in source
    for at, token in enumerate(top):
        if not token.inside:
            continue
        head = [each.spelling for each in top[max(at - _LONGEST_HEAD, 0) : at]]
        body = token
        if token.kind == "(" and head[-1:] == ["Agent"]:
            body, head = token.inside[0], [word for word in head[:-1] if word != "new"]
        if body.kind != "{" or head[-1:] not in (["="], ["default"]):
            continue
        start = max((n for n, word in enumerate(head) if word in _STARTS), default=0)
        around = [*head[start:], *(each.spelling for each in top[at + 1 : at + 3])]
        members = _members(body)
        is_typed = names_sdk and (body is not token or "Agent" in around)
        is_agent = "execute" in members and (is_typed or {"id", "description"} <= members.keys())
        if is_agent and _is_exported(head, start, exported):
            yield members


def _is_exported(head: list[str], start: int, names: set[str]) -> bool:
    if head[start] in _DECLARES:
        return head[start - 1 : start] == ["export"] or head[start + 1] in names
    return head[start] in ("exports", "default")


def _names_exported(top: list[Token]) -> Iterator[str]:
    """By `export default x`, `export { x }`, `exports.y = x` or `module.exports = { x }`."""
    for at, token in enumerate(top):
        match [each.spelling for each in top[max(at - 4, 0) : at]]:
            case [*_, "export" | "default"] | [*_, "exports", "="] | ["exports", ".", _, "="]:
                yield from (each.text for each in (token, *token.inside) if each.kind == WORD)


def _members(body: Token) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for tokens in _split(body.inside, ","):
        if _has_unknown_keys(tokens):  # which may replace any that came before
            members = dict.fromkeys(members, ...)
            continue
        if tokens[0].spelling in ("async", "get") and tokens[1:] and tokens[1].text:
            tokens.pop(0)
        key, *rest = tokens
        if not rest or rest[0].kind in ("(", "<"):
            members[key.text] = ...
        elif rest[0].kind == ":":
            members[key.text] = _literal(rest[1:])
    return members


def _has_unknown_keys(member: list[Token]) -> bool:
    """A spread or a computed key, and not the end of a type such as `Map<string, [a, b]>`."""
    kinds = [each.kind for each in member[:2]]
    return kinds[0] == "..." or kinds in (["[", ":"], ["[", "("])


def _literal(tokens: list[Token]) -> Any:
    if [each.spelling for each in tokens[-2:]] == ["as", "const"]:
        tokens = tokens[:-2]
    if [each.kind for each in tokens] != ["["]:
        return _text(tokens)
    items = [_text(item) for item in _split(tokens[0].inside, ",")]
    return ... if ... in items else items


def _text(tokens: list[Token]) -> Any:
    """A string, or several joined by `+`."""
    kinds = ["+", *(each.kind for each in tokens), "+"]
    is_text = all({first, second} == {TEXT, "+"} for first, second in pairwise(kinds))
    return "".join(each.text for each in tokens) if is_text else ...


def _split(tokens: Sequence[Token], sign: str) -> list[list[Token]]:
    runs = groupby(tokens, lambda token: token.kind == sign)
    return [list(run) for is_sign, run in runs if not is_sign]
