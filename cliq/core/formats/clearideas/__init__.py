"""Clear Ideas Agent Runtime: agent manifests, run manifests and runtime configs."""

import posixpath
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

from cliq.core import documents
from cliq.core.documents import Document
from cliq.core.formats.base import (
    CheckedManifest,
    Format,
    Preview,
    ReadText,
    Submission,
    Text,
    files_at,
    holds_object,
)
from cliq.core.formats.clearideas import config, kept, lint, manifest, overrides, preflight, spec
from cliq.core.formats.clearideas.kept import Kept
from cliq.core.formats.clearideas.outline import Outline, name_from
from cliq.core.formats.clearideas.values import REFUSED, check_numbers
from cliq.core.shapes import Shape
from cliq.core.wording import quote

AGENT, RUN, CONFIG = "agent", "run manifest", "runtime config"
_SHAPES: dict[str, Shape] = {
    AGENT: manifest.agent,
    RUN: overrides.run_manifest,
    CONFIG: config.runtime_config,
}
BESIDE = "config_beside"  # the role of a config that nobody named, whose faults are only warnings
_ROLES = {BESIDE: CONFIG, "config": CONFIG, "run_manifest": RUN}
_FILE_NAME = re.compile(r"(.*)\.(agent|run|config)\.(?:ya?ml|json)")


def _recognises(preview: Preview) -> bool:
    keys = set(preview.keys)
    has_its_keys = keys & {"schemaVersion", "steps", "agent", "providers", "models", "connections"}
    return bool(has_its_keys or (_FILE_NAME.fullmatch(preview.file_name) and "entry" not in keys))


def _kind_of(keys: Collection[str]) -> str:
    if "steps" in keys:
        return AGENT
    if "agent" in keys:
        return RUN
    shared = {"connections", "workspaces", "messages"}
    is_config = {"providers", "models", "sandbox"} & set(keys) or set(keys) - shared == {"version"}
    return CONFIG if is_config else AGENT


def _kind_by_name(file: str | None) -> str:
    found = _FILE_NAME.fullmatch(file or "")
    return {"run": RUN, "config": CONFIG}.get(found[2], AGENT) if found else AGENT


def _check(submission: Submission) -> CheckedManifest:
    main = submission.read(as_javascript=True)
    kind = _kind_of(main.value) if isinstance(main.value, dict) else _kind_by_name(main.file)
    given = submission.companions
    texts = {each: given[role] for role, each in _ROLES.items() if role in given}
    files = {each: _read(text) for each, text in texts.items()}
    files = {kind: main} | {other: file for other, file in files.items() if other != kind}
    sound = {each: file for each, file in files.items() if _passes(file, each)}
    if kind == RUN and RUN in sound and (agent := _agent_of(main, submission)):
        files[AGENT] = agent
        sound |= {AGENT: agent} if _passes(agent, AGENT) else {}
    is_strict = "config" in given or kind == CONFIG
    if CONFIG in files and not is_strict:
        files[CONFIG].downgrade_errors()
    facts = Kept.of(sound[CONFIG].value if CONFIG in sound else None, set(_faults(files, sound)))
    if submission.may_be_exported and AGENT in sound and CONFIG not in files:
        facts = Kept.exported_in(sound[AGENT].value) or facts
    if AGENT in sound:
        _check_between(files, sound, facts.config or {}, is_strict=is_strict)
    if kind != AGENT or AGENT not in sound:
        return CheckedManifest.of(FORMAT, main.value, None, [*files.values()], kind=kind)

    faults, changes = submission.read_overrides()
    content = _completed(main, changes, facts)
    its_spec = replace(spec.spec_of(content), version=changes.get("version", ""))
    return CheckedManifest.of(FORMAT, content, its_spec, [*files.values(), faults])


def _faults(files: dict[str, Document], sound: Collection[str]) -> Iterator[str]:
    """What stops a run, and could not be seen in what the Hub stores."""
    codes = {kind: {each.code for each in file.problems} for kind, file in files.items()}
    if any(spec.EXTRA_DOCUMENT.code in codes.get(kind, ()) for kind in (AGENT, CONFIG)):
        yield spec.EXTRA_DOCUMENT.code
    if CONFIG in files and (CONFIG not in sound or REFUSED in codes[CONFIG]):
        yield spec.CONFIG_INVALID.code


def _completed(main: Document, changes: dict[str, str], facts: Kept) -> Any:
    content = dict(main.value)
    if "description" in changes:
        content["description"] = changes["description"]
    if "name" in changes or not name_from(content.get("id", "")):
        name = changes.get("name") or _name_of(main.file) or name_from(content.get("name", ""))
        content.update({"id": name} if name else {})
    if kept.KEY in (extensions := content.get("extensions", {})):
        message = "This is the Hub's record of an earlier config, and is left out."
        hint = "Send the config itself with the manifest."
        if extensions[kept.KEY] != facts.as_record():
            main.root["extensions"][kept.KEY].warn("ignored_field", message, hint, at_key=True)
        del content["extensions"]
        if others := {key: value for key, value in extensions.items() if key != kept.KEY}:
            content["extensions"] = others
    facts.add_to(content)
    return content


def _read(text: Text) -> Document:
    return documents.read(text.text, text.file, as_javascript=True)


def _passes(document: Document, kind: str) -> bool:
    """Check a file on its own. The checks between files can then rely on its shape."""
    first = "version" if kind == CONFIG else "schemaVersion"
    if holds_object(document, f'Start with `{first}: "1.0"`.'):
        check_numbers(document.root)
        _SHAPES[kind].check(document.root)
    return not document.has_errors


def _check_between(
    files: Collection[str], sound: dict[str, Document], host: Any, *, is_strict: bool
) -> None:
    agent = sound[AGENT].root
    if CONFIG in sound or CONFIG not in files:
        preflight.check(agent if is_strict else agent.lenient, host)
    if RUN in sound:
        overrides.check_against(sound[RUN].root, agent.value)
    lint.check(agent, host)


def _agent_of(run: Document, submission: Submission) -> Document | None:
    """The agent that a run manifest on this disk refers to."""
    if submission.read_beside is None:
        return None
    ref = run.root["agent"]["ref"]
    path = posixpath.normpath(ref.value.strip())
    if path.partition("/")[0] in ("", ".."):
        message = f"{quote(ref.value)} is outside the run manifest's folder."
        ref.report("invalid_value", message, "Use a relative path to a file in or below it.")
    elif text := submission.read_beside(path):
        return _read(text)
    else:
        message = f"There is no file {quote(path)} here, so the overrides were not checked."
        ref.warn("unknown_reference", message, "Put the agent manifest beside this file.")
    return None


def _name_of(file: str | None) -> str:
    """`brief` for `brief.agent.yaml`, and for `brief/agent.yaml`."""
    path = PurePath(file or "")
    stem = path.stem.removesuffix(".agent")
    return name_from(path.parent.name or stem if stem in ("agent", "manifest") else stem)


def _find(location: Path, read: ReadText) -> Iterator[Submission]:
    for path in files_at(location, FORMAT.file_names):
        text = read(path)
        yield Submission(text.text, text.file, companions=FORMAT.companions_beside(path, read))


FORMAT: Format = Format(
    name="clearideas",
    label=spec.PRODUCT,
    recognises=_recognises,
    check=_check,
    load=spec.spec_of,
    outline=Outline,
    companions={"config": "Runtime config", BESIDE: "Config beside it", "run_manifest": "Run file"},
    beside={BESIDE: config.FILE_NAMES},
    file_names=("*.agent.yaml", "*.agent.yml", "*.agent.json", "agent.yaml", "agent.yml"),
    marker_keys=("schemaVersion", "steps"),
    find=_find,
    runners=(spec.RUNNER,),
)
