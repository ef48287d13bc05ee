"""The checks between experts: the tree that their parents make, and their workflows."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial

from cliq.core.documents import Node
from cliq.core.formats.clio.experts import Expert
from cliq.core.formats.clio.markdown import mapping_of, names_in, text_of
from cliq.core.formats.rules import exactly_one
from cliq.core.shapes import ListOf, Record
from cliq.core.wording import quote, suggest

_DEEPEST_DRAWN = 12


def grow(experts: Sequence[Expert]) -> list[Expert]:
    """Check and link the experts. Gives those that hang from no other, so that all are reached."""
    holders, child_ids = defaultdict[str, list[Expert]](list), defaultdict[str, list[str]](list)
    for expert in experts:
        holders[expert.id].append(expert)
        child_ids[expert.parent].append(expert.id)
    by_id = {name: group[0] for name, group in holders.items()}
    circling = set(_in_cycles({expert.id: expert.parent for expert in experts}))
    for expert in experts:
        _check_place(expert, holders, is_circling=expert.id in circling)
        if expert.page.document.readable:
            _check_children(expert, dict.fromkeys(child_ids[expert.id]))
    tops: list[Expert] = []
    for expert in experts:
        is_attached = expert.parent in by_id and expert.id not in circling
        is_attached = is_attached and len(holders[expert.id]) == 1
        (by_id[expert.parent].children if is_attached else tops).append(expert)
    return [*tops, *_cut_deep_branches(tops)]


def _cut_deep_branches(tops: list[Expert]) -> Iterator[Expert]:
    """Pages draw the tree by recursion, so a very long chain goes on as a tree of its own."""
    level, depth = tops, 0
    while level:
        depth += 1
        below = [child for expert in level for child in expert.children]
        if depth % _DEEPEST_DRAWN == 0:
            for expert in level:
                expert.children = []
            yield from below
        level = below


def _in_cycles(parents: Mapping[str, str]) -> Iterator[str]:
    walk_of: dict[str, str] = {}
    for start in parents:
        trail, name = [], start
        while name in parents and name not in walk_of:
            walk_of[name] = start
            trail.append(name)
            name = parents[name]
        if trail and walk_of.get(name) == start:
            yield from trail[trail.index(name) :]


def _check_place(expert: Expert, holders: Mapping[str, list[Expert]], *, is_circling: bool) -> None:
    meta = expert.page.meta
    parent = meta.first_of("parent_id", "parent")
    if twin := next((other for other in holders[expert.id] if other is not expert), None):
        message = f"{quote(twin.page.path)} has the id {quote(expert.id)} too."
        meta.first_of("id", "name").report("duplicate_name", message, "Rename one of the two.")
    if expert.parent and expert.parent not in holders:
        message = f"The parent {quote(expert.parent)} is not an expert of this blueprint."
        parent.report("missing_parent", message, partial(suggest, expert.parent, holders))
    if is_circling:
        message = f"{quote(expert.id)} is its own ancestor, by way of {quote(expert.parent)}."
        parent.report("cycle", message, "Give one expert of the cycle another parent.")


def _check_children(expert: Expert, children: Collection[str]) -> None:
    meta = expert.page.meta
    if children and expert.kind != "react":
        message = f"A {quote(expert.kind)} expert cannot call its children."
        meta["module"]["kind"].report("parent_not_react", message, "Write `module: {kind: react}`.")
    if meta["children"].present:
        listed = dict(names_in(meta["children"].lenient))
        hint = "CLIO builds the tree from each expert's `parent`, and never reads this list."
        for name in (name for name in listed if name not in children):
            message = f"No expert {quote(name)} names this one as its parent."
            listed[name].warn("list_mismatch", message, hint, near=name)
        for name in (name for name in children if name not in listed):
            meta["children"].warn("list_mismatch", f"{quote(name)} is a child too.", hint)
    if (workflow := mapping_of(meta["workflow"])).value:
        _check_workflow(workflow["steps"].require("List the children to run, in order."), children)


def _check_workflow(steps: Node, children: Collection[str]) -> None:
    """Each step waits only on earlier ones, so there can be no cycle."""
    ListOf(Record(), filled=True).check(steps)
    step_ids, started = set(), set()
    for step in (step for step in steps.children() if isinstance(step.value, dict)):
        child = (step["child"].require("Name the child to run.").filled_text() or "").strip()
        if child and child not in children:
            message = f"{quote(child)} is not a child of this expert."
            step["child"].report("invalid_workflow", message, partial(suggest, child, children))
        name = text_of(step, "id") or child
        if name and name in step_ids:
            message = f"There is already a step {quote(name)}."
            step.first_of("id", "child").report("duplicate_name", message, "Give it its own `id`.")
        step_ids.add(name)
        started.add(child)
        if (awaited := text_of(step, "when_child_completed")) and awaited not in started:
            message = f"No earlier step runs {quote(awaited)}."
            step["when_child_completed"].report("invalid_workflow", message, "Reorder the steps.")
        for test in step["when_state"].children() if step["when_state"].is_object() else ():
            if test.require("Add `exists` or `equals`.").is_object():
                exactly_one("exists", "equals")(test)
                test["exists"].boolean()
        if (seconds := step["timeout_s"].number()) is not None and seconds <= 0:
            step["timeout_s"].report("invalid_value", "`timeout_s` must be above 0.", "Raise it.")
