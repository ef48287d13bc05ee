"""The values that Clear Ideas' three kinds of file share."""

import re
from typing import Any

from cliq.core.documents import Node
from cliq.core.formats.rules import MapOf, named, unique_list
from cliq.core.shapes import Custom, Number, Shape, Text
from cliq.core.wording import kind_of, quote

LARGEST_INTEGER = 2**53 - 1
VARIABLE_TYPES = {
    "string": (str,),
    "number": (int, float),
    "boolean": (bool,),
    "object": (dict,),
    "array": (list,),
    "json": (dict, list),
}
REFUSED = "runtime_refuses"  # a warning of what the first release accepted, and 0.9.0 does not

_INEXACT = 1e21  # from here JavaScript writes a number with an exponent
_RESERVED = ("__proto__", "prototype", "constructor")


def name_fault(name: str) -> str | None:
    if re.fullmatch(r"[a-z][a-z0-9-]*", name):
        return None
    return "Use lower-case letters, digits and `-`, starting with a letter."


def key_fault(key: str) -> str | None:
    if "." in key:
        return "Leave out the dot: it reads a property inside a variable's value."
    if not 1 <= len(key.strip()) <= 100:
        return "Use 1 to 100 characters."
    return _path_fault(key)


def _path_fault(path: str) -> str | None:
    for part in path.strip().split("."):
        if not part:
            return "Put a name on each side of every dot."
        if part.lower() in _RESERVED:
            return f"{quote(part)} is reserved. Use another name."
    return None


def path_fault(path: str) -> str | None:
    return _path_fault(".".join(part.strip() for part in path.split(".")))


def is_url(text: str) -> bool:
    """By the WHATWG's rules, as JavaScript judges it."""
    from ada_url import check_url  # few manifests hold a URL, and the CLI starts faster without

    return bool(check_url(text.encode(errors="replace").decode()))


def is_web_address(text: str) -> bool:
    """Whether the runtime would call it as a provider or a connection."""
    from ada_url import URL

    url = URL(text.encode(errors="replace").decode()) if is_url(text) else None
    return bool(url and url.protocol in ("http:", "https:") and not url.username + url.password)


def whole(least: int, most: int | None = None) -> Shape:
    in_range = Number(whole=True, least=least, most=most)

    def check(node: Node) -> None:
        in_range.check(node)
        if isinstance(node.value, float) and node.value >= _INEXACT:
            node.warn(REFUSED, f"{node.label} is too large for the runtime.", "Lower it.")

    return Custom(check)


def at_most(low: Node, high: Node) -> None:
    if all(isinstance(each.value, int | float) for each in (low, high)) and low.value > high.value:
        message = f"{low.label} is {quote(low.value)}, which is more than {high.label}."
        low.report("invalid_value", message, f"Lower it, or raise {high.label}.")


@Custom
def variable_path(node: Node) -> None:
    named(_path_fault).check(node)
    if isinstance(path := node.value, str) and not _path_fault(path) and (rule := path_fault(path)):
        node.warn(REFUSED, f"{node.label} cannot be {quote(path)}.", rule)


@Custom
def environment_name(node: Node) -> None:
    # The message leaves the text out: the usual mistake is to put the secret itself here.
    if (text := node.text()) is not None and not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", text):
        message = f"{node.label} must be the name of an environment variable."
        node.report("invalid_name", message, "Use letters, digits and `_`.")


positive = whole(1)
filled = Custom(Node.filled_text)
mode = Text(("read", "read_write"))
text_map = MapOf(Text())
variable_key = named(key_fault)


def variables(shape: Shape) -> Shape:
    return unique_list(shape, "variable", "key", fold=lambda key: key.strip().lower())


@Custom
def schema_version(node: Node) -> None:
    if node.value != "1.0":
        message = f'{node.label} must be the text "1.0".'
        node.report("invalid_choice", message, 'Write `"1.0"`, with the quotes.')


def check_fit(node: Node, key: str, kind: Any) -> None:
    """Check a variable's value against its declared type, if that is a known one."""
    if isinstance(kind, str) and type(node.value) not in VARIABLE_TYPES.get(
        kind, [type(node.value)]
    ):
        message = (
            f"The variable {quote(key)} is of type `{kind}`, but this is {kind_of(node.value)}."
        )
        hint = (
            "Write an object or a list." if kind == "json" else f"Give it a value of type `{kind}`."
        )
        node.report("wrong_type", message, hint)


def check_numbers(node: Node) -> None:
    for child in node.children():
        check_numbers(child)
    # The reader has refused what does not fit in 64 bits, and reads 19 digits as a float.
    if isinstance(node.value, int | float) and LARGEST_INTEGER < abs(node.value) < _INEXACT:
        message = f"{node.label} is too large for JavaScript to hold exactly."
        node.report("invalid_number", message, "Put it in quotes.")
