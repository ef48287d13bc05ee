"""A valid agent manifest, as the common spec and as its page shows it."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from catalog.core.formats.base import FOREIGN_TYPE
from catalog.core.spec import NAME, AgentSpec, Field, Part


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

    @property
    def model(self) -> str:
        return _model_name(self.fields)

    @property
    def steps(self) -> list["Step"]:
        """Those of a loop, or of a sub-run's inline manifest."""
        return _steps(self.fields.get("manifest", self.fields), f"{self.path}/")


@dataclass(frozen=True)
class Outline:
    manifest: Any

    @property
    def model(self) -> str:
        return _model_name(self.manifest)

    @property
    def steps(self) -> list[Step]:
        return _steps(self.manifest, "")

    def spec(self, runs_on: str) -> AgentSpec:
        manifest = self.manifest
        variables = map(_input, manifest.get("variables", ()))
        return AgentSpec(
            name=name_from(manifest.get("id", "")),
            version="",
            description=manifest.get("description") or manifest.get("name", ""),
            agent_type=FOREIGN_TYPE,
            inputs={variable.name: variable for variable in variables},
            parts=tuple(self._parts()),
            runs_on=runs_on,
        )

    def _parts(self) -> Iterator[Part]:
        manifest = self.manifest
        if self.model:
            yield Part("model", self.model, manifest["model"].get("options", {}))
        for binding in manifest.get("connections", ()):
            yield Part("connection", binding.get("alias", binding["ref"]), binding)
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


def _input(variable: Any) -> Field:
    required = variable.get("requiresOverride", False)
    return Field(
        name=variable["key"].strip(),
        type=variable["type"],
        required=required,
        description=variable.get("description", ""),
        default=None if required else variable.get("value"),  # a run may not fall back on it
        runtime=True,
    )


def _model_name(holder: Any) -> str:
    model = holder.get("model")
    return model.get("ref") or f"{model['provider']}/{model['model']}" if model else ""
