"""A valid agent manifest, as its page and a diff show it."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from cliq.core.documents import to_yaml
from cliq.core.formats.clearideas.kept import Kept
from cliq.core.spec import NAME, Part

_DEEPEST_DRAWN = 10
_ICONS = {
    "prompt": "message-square",
    "loop": "repeat",
    "webhook": "webhook",
    "approval": "user-check",
    "sub-run": "workflow",
    "code": "code",
}
_FACTS = {
    "when": "When",
    "source": "Over",
    "condition": "If",
    "goal": "Until",
    "maxIterations": "At most",
    "method": "Method",
    "url": "Calls",
    "language": "In",
    "manifestRef": "Runs",
    "action": "Action",
    "onReject": "If rejected",
    "workspaces": "Workspaces",
    "model": "Model",
    "tools": "Tools",
    "outputVariable": "Sets",
}
_SECTIONS = {"messages": "Conversation", "policies": "Policies"}
_TEXTS = {
    "systemPrompt": "System prompt",
    "prompt": "Prompt",
    "messages": "Messages",
    "outputSchema": "Output schema",
    "history": "History",
    "policies": "Policies",
    "body": "Body",
    "code": "Code",
}


def name_from(text: str) -> str:
    """The text if the Hub allows it as a name, or else the nearest that it does, if any."""
    if NAME.fullmatch(text):
        return text
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall(r"[a-z0-9]+", plain))[:128]


@dataclass(frozen=True)
class Step:
    path: str  # as in a run's events: `loop/child`
    fields: Any
    is_flattened: bool = False

    @property
    def icon(self) -> str:
        return _ICONS[self.fields["type"]]

    @property
    def facts(self) -> list[tuple[str, list[Any]]]:
        """What is short enough to stand in a line, each with its label."""
        fields = {**self.fields, **self.fields.get("loop", {}), "model": _model_name(self.fields)}
        given = ((label, fields.get(key)) for key, label in _FACTS.items())
        return [(label, v if isinstance(v, list) else [v]) for label, v in given if v]

    @property
    def texts(self) -> list[tuple[str, str]]:
        given = ((label, self.fields.get(key)) for key, label in _TEXTS.items())
        return [(label, v if isinstance(v, str) else to_yaml(v)) for label, v in given if v]

    @property
    def steps(self) -> list["Step"]:
        """Those of a loop, or of a sub-run's inline manifest."""
        return _steps(self.fields.get("manifest", self.fields), f"{self.path}/")

    @property
    def drawn_steps(self) -> list["Step"]:
        """Pages draw steps by recursion, so those that are nested very deeply stand in one list."""
        if self.is_flattened:
            return []
        if self.path.count("/") < _DEEPEST_DRAWN:
            return self.steps
        return [replace(step, is_flattened=True) for step in self._descendants()]

    def _descendants(self) -> Iterator["Step"]:
        for step in self.steps:
            yield step
            yield from step._descendants()


@dataclass(frozen=True)
class Outline:
    manifest: Any

    @property
    def model(self) -> str:
        return _model_name(self.manifest)

    @property
    def steps(self) -> list[Step]:
        return _steps(self.manifest, "")

    @property
    def has_config(self) -> bool:
        return Kept.within(self.manifest).config is not None

    @property
    def texts(self) -> list[tuple[str, str]]:
        given = ((label, self.manifest.get(key)) for key, label in _SECTIONS.items())
        return [(label, to_yaml(value)) for label, value in given if value is not None]

    def parts(self) -> Iterator[Part]:
        manifest = self.manifest
        if self.model:
            yield Part("model", self.model, manifest["model"].get("options", {}))
        for kind in ("connection", "workspace"):
            for binding in manifest.get(f"{kind}s", ()):
                yield Part(kind, binding.get("alias", binding["ref"]), binding)
        yield from (Part("section", key, manifest[key]) for key in _SECTIONS if key in manifest)
        if checksum := Kept.within(manifest).checksum:
            yield Part("file", "config", {"checksum": checksum})
        for name, value in manifest.get("limits", {}).items():
            yield Part("limit", name, {"value": value})
        yield from _step_parts(self.steps)


def _steps(holder: Any, prefix: str) -> list[Step]:
    return [Step(prefix + fields["id"], fields) for fields in holder.get("steps", ())]


def _step_parts(steps: list[Step]) -> Iterator[Part]:
    for before, step in zip([None, *steps], steps, strict=False):
        facts = {key: value for key, value in step.fields.items() if key != "steps"}
        yield Part("step", step.path, {**facts, "after": before and before.fields["id"]})
        if "steps" in step.fields:
            yield from _step_parts(step.steps)


def _model_name(holder: Any) -> str:
    model = holder.get("model")
    return model.get("ref") or f"{model['provider']}/{model['model']}" if model else ""
