"""The parts of AGENT.md that CLIO checks for its own use: `requires`, state and catalogs."""

from collections.abc import Collection
from functools import partial

from cliq.core.documents import Node
from cliq.core.formats.clio.folders import Folder
from cliq.core.formats.clio.markdown import mapping_of, names_in
from cliq.core.formats.rules import MapOf
from cliq.core.shapes import Boolean, Custom, ListOf, Number, Record, Shape, Text
from cliq.core.wording import listing, quote, suggest

_BUILT_IN_CATALOGS = ("clio-workspace", "basic")


def read_requirement(meta: Node) -> str:
    node = mapping_of(meta["requires"])["clio_agent"]
    text = (node.text() or "").strip()
    if text:
        # Imported here: it is slow to load, and only some blueprints need it.
        from packaging.specifiers import SpecifierSet

        try:
            SpecifierSet(text)
        except ValueError:
            message = f"{quote(text)} is not a range of versions."
            node.report("invalid_requirement", message, 'Write it like `">=0.9.5"`.')
    return text


def check_workflow_state(node: Node) -> None:
    if isinstance(node.value, dict):
        _workflow_state.check(node)


def read_catalogs(node: Node, folder: Folder) -> list[str]:
    """The names of the blueprint's catalogs of interactive views."""
    is_map = isinstance(node.value, dict)
    entries, names = node.children() if is_map else [], []
    for item in () if is_map else node.items():
        if isinstance(item.value, dict) and len(item.value) == 1:
            entries += item.children()
        elif item.value in _BUILT_IN_CATALOGS:
            names.append(item.value)
        else:
            hint = f"Use {listing(_BUILT_IN_CATALOGS)}, or `name: folder`."
            item.report("invalid_choice", f"{item.label} is not a catalog.", hint)
    for entry in entries:
        path = entry.require("Name the catalog's folder.").filled_text()
        if path and not folder.holds(path.strip()):
            entry.report("unknown_reference", f"There is no folder {quote(path)}.", "Add it.")
    return [*names, *(str(entry.key) for entry in entries)]


def check_chosen_catalogs(node: Node, declared: Collection[str]) -> None:
    for name, place in names_in(node):
        if name not in declared:
            message = f"AGENT.md declares no catalog {quote(name)}."
            place.report("unknown_reference", message, partial(suggest, name, declared))


@Custom
def _pair(node: Node) -> None:
    if isinstance(node.value, list) and len(node.value) != 2:
        node.report(
            "invalid_value", f"{node.label} must have two items.", "Write `[section, field]`."
        )
    _texts.check(node)


_texts = ListOf(Text())
_READINESS_TEXTS = (
    *("field*", "ready_status*", "metadata_path_field", "demote_status_reused_metadata*"),
    *("demote_status_default*", "blocker_field", "blocker_reused_metadata*", "blocker_default*"),
)
_READINESS: dict[str, Shape] = {
    **dict.fromkeys(_READINESS_TEXTS, Text()),
    **dict.fromkeys(["ready_rank*", "not_on_disk_rank"], Number(whole=True)),
    **dict.fromkeys(["path_fields*", "demote_keep_statuses*"], _texts),
    "requires_ondisk": Boolean(),
}
_section = Record.strict(
    {
        "status_ranks*": MapOf(Number(whole=True)),
        "sticky_true_fields": _texts,
        "readiness": Record.strict(_READINESS),
    }
)
_failure_rule = Record.strict(
    {
        **dict.fromkeys(["section*", "set_status*"], Text()),
        "when*": Text(("readiness_not_true", "always")),
        "set_readiness_false": Boolean(),
        "set_fields": MapOf(Text()),
    }
)
_workflow_state = Record.strict(
    {
        "sections": MapOf(_section),
        "artifact_paths": ListOf(_pair),
        **dict.fromkeys(["artifact_extensions", "resume_example_fields"], _texts),
        "aliases": Record.strict(
            dict.fromkeys(["sections", "orphan_sections", "fields", "fence_labels"], _texts)
        ),
        "failure_rules": ListOf(_failure_rule),
    }
)
