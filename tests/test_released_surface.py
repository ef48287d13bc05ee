"""What programs could rely on in each release is still there, and asks no more of them."""

import json
import re
import shutil

import pytest

from tests.support.manifests import ROOT
from tools.surface import node_surface, surface

LISTINGS = sorted(ROOT.glob("tests/data/released/*/surface.json"))


def breaks(released, today):
    for name, facts in released.items():
        if name not in today:
            yield f"{name} is gone"
            continue
        for fact in set(facts) - set(today[name]):
            if not fact.startswith("!"):
                yield f"{name} lost {fact}"
        for fact in set(today[name]) - set(facts):
            # What is required inside a new optional field asks nothing of an old caller.
            around = re.escape(fact[1:].rpartition(".")[0])
            if fact.startswith("!") and (
                around in ("", "in") or any(re.match(rf"{around}\.", old) for old in facts)
            ):
                yield f"{name} now requires {fact[1:]}"


@pytest.mark.parametrize("listing", LISTINGS, ids=lambda path: path.parent.name)
@pytest.mark.parametrize("is_node", [False, True], ids=["python", "node"])
def test_nothing_that_was_released_is_gone_or_asks_for_more(listing, is_node):
    if is_node and not shutil.which("node"):
        pytest.skip("Node is not installed.")
    listed = json.loads(listing.read_text())
    released = {name: listed[name] for name in listed if name.startswith("node ") == is_node}

    assert released
    assert sorted(breaks(released, node_surface() if is_node else surface())) == []


def test_each_kind_of_break_is_noticed():
    released = {"a": [], "b": ["in.x:string", "in.y:string", "!in.y"]}
    today = {"b": ["in.y:string", "!in.z", "!in.new.part"]}

    assert list(breaks(released, today)) == [
        "a is gone",
        "b lost in.x:string",
        "b now requires in.z",
    ]
