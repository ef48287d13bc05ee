"""The agents that a Python file defines, read without running it."""

import ast
import re
import warnings
from collections.abc import Iterator
from typing import Any

_IMPORTS_SDK = re.compile(
    r"^[^\S\n]*+(?:from|import)[^\S\n]++(?:cliq\.sdk\.)?cendriix\b", re.MULTILINE
)


def objects_in(source: str, file: str) -> Iterator[dict[str, Any]]:
    """The members of each agent. One that is no literal is `...`. Raises `SyntaxError`."""
    if not _IMPORTS_SDK.search(source):
        return
    with warnings.catch_warnings(action="ignore"):
        module = ast.parse(source, file)
    names = {"Agent"} | {
        alias.asname
        for node in module.body
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
        if alias.name == "Agent" and alias.asname
    }

    def is_agent(node: ast.expr) -> bool:
        return getattr(node, "id", None) in names or getattr(node, "attr", None) == "Agent"

    for node in module.body:
        match node:
            case ast.ClassDef() if any(map(is_agent, node.bases)):
                names.add(node.name)
                members = dict(_assigned_in(node.body))
                if "id" in members:  # without one, it is a base for others
                    yield members
            case ast.Assign(value=ast.Call() as call) | ast.AnnAssign(value=ast.Call() as call):
                if is_agent(call.func) and call.keywords:
                    given = {each.arg or "": _literal(each.value) for each in call.keywords}
                    yield {"id": ..., **given}


def _assigned_in(body: list[ast.stmt]) -> Iterator[tuple[str, Any]]:
    for node in body:
        match node:
            case (
                ast.Assign(targets=[ast.Name(name)], value=value)
                | ast.AnnAssign(target=ast.Name(name), value=ast.expr() as value)
            ):
                yield name, _literal(value)


def _literal(node: ast.expr) -> Any:
    if not isinstance(node, ast.List | ast.Tuple):
        return _text(node)
    items = [_text(item) for item in node.elts]
    return ... if ... in items else items


def _text(node: ast.expr) -> Any:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ...
