"""What is amiss with a secret as it was entered: space around it, or too little in it."""

from collections.abc import Iterator, Mapping

from cliq.core.problems import Problem
from cliq.core.secrecy import MASK, MIN_SECRET_LENGTH, could_be_ordinary
from cliq.core.wording import printable, quote


def as_meant(text: str) -> str:
    """One pasted or piped line often brings space along. Several lines are kept exactly."""
    return text if "\n" in text.strip() else text.strip()


def secret_warnings(secrets: Mapping[str, str]) -> list[Problem]:
    """About these secrets, by their keys. Nobody can look at one later to find its fault."""
    return [*_padded_secrets(secrets), *_weak_secrets(secrets)]


def _padded_secrets(secrets: Mapping[str, str]) -> Iterator[Problem]:
    for key, text in secrets.items():
        if text != as_meant(text):
            message = f"{quote(key)} was saved with a space or a line end around it."
            hint = "If that is no part of it, save it again without."
            yield Problem("warning", "padded_secret", message, printable(key), hint=hint)


def _weak_secrets(secrets: Mapping[str, str]) -> list[Problem]:
    """A warning for each of these, by its key, that redaction cannot tell from other text."""
    warnings = []
    for key, text in secrets.items():
        if text.strip() in ("", MASK) or not could_be_ordinary(text):
            continue
        message = (
            f"{quote(key)} is shorter than {MIN_SECRET_LENGTH} characters, so it is never redacted."
            if len(text.strip()) < MIN_SECRET_LENGTH
            else f"{quote(key)} could be an ordinary word. It is redacted only in runs that are "
            "given it, and there wherever that word stands."
        )
        hint = "Choose a long random value."
        warnings.append(Problem("warning", "weak_secret", message, printable(key), hint=hint))
    return warnings
