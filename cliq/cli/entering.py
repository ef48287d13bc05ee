"""Taking a value from a prompt, a pipe or a file."""

import sys

import typer

from cliq.core.errors import CliqError
from cliq.core.limits import MAX_SETTING_BYTES
from cliq.core.settings.secret_warnings import as_meant
from cliq.machine import files
from cliq.terminal import output


def value(label: str, *, secret: bool) -> str:
    """Asked for at a terminal, and otherwise read from the pipe."""
    return ask(label, secret=secret) if sys.stdin.isatty() else piped(secret=secret)


def credential(label: str) -> str:
    """From a prompt or a pipe, so that it is in no process list or shell history."""
    text = ask(label, secret=True) if sys.stdin.isatty() else piped(secret=False).strip()
    if not text:
        raise CliqError(f"No {label.lower()} was given.", "Paste it when asked, or pipe it in.")
    return text


def file_text(path: str, stdin_name: str = "Standard input") -> str:
    """Of the file that an argument names, where `-` is standard input."""
    if path == "-":
        return files.read_stream(sys.stdin.buffer, stdin_name)
    return files.read_text(files.expand(path))


def ask(label: str, *, secret: bool) -> str:
    text = str(typer.prompt(label, default="", show_default=False, hide_input=secret, err=True))
    if text.startswith("-----BEGIN") and "-----END" not in text:
        raise CliqError("The prompt takes one line.", "Pipe the key in: add `< key.pem`.")
    return text.strip()


def piped(*, secret: bool) -> str:
    """Several lines are kept exactly. A single one loses the line end that `echo` gives it."""
    text = files.read_stream(sys.stdin.buffer, "The value", MAX_SETTING_BYTES)
    text = text.removeprefix("\ufeff")
    line = text.rstrip("\r\n")
    text = text if "\n" in line else line
    if secret and (meant := as_meant(text)) and meant != text:
        output.warn("The space around the secret was left out.")
        return meant
    return text
