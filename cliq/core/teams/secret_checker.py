"""Where a team may name a shared secret: only where it reaches a process as a variable."""

from collections.abc import Collection

from cliq.core.documents import Node
from cliq.core.documents.marks import Path
from cliq.core.phases.templating import templated_in
from cliq.core.templates import secrets_in
from cliq.core.wording import quote


def takes_secrets(path: Path, kept: Collection[str]) -> bool:
    """Of a place in a phase. `kept` are the controls' names that are inputs of its agent."""
    match path:
        case ("commands", int(), "run" | "if"):
            return True
        case ("env", _):
            return "env" not in kept
    return False


def refuse_secrets(*places: Node) -> None:
    for text in templated_in(*places):
        for reference in dict.fromkeys(secrets_in(text.value, text.syntax)):
            message = f"{quote(reference.text)} can stand only in a command or in `env`."
            hint = (
                f'Give the phase `env: {{{reference.name}: "{reference.text}"}}` and read the '
                "variable, or link a setting of its agent to the secret."
            )
            text.report("secret_not_allowed", message, hint, near=reference.text)
