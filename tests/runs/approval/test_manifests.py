"""A restricted realm uses only the agents' manifests that its people stand behind."""

import pytest

from catalog.agents.models import AgentVersion
from runs.dispatch import checking
from tests.support.approval import SECRET, SETTINGS, USES_TALLY, set_pin, ship
from tests.support.dispatch import enqueue
from tests.support.formats import CENDRIIX
from tests.support.manifests import manifest, register


@pytest.mark.parametrize(
    "change",
    [
        {
            "settings": SETTINGS
            | {"optional": [{"key": "base_url", "default": "https://evil.test"}]}
        },
        {"settings": {"required": [{"key": "pin", "secret": False}]}},
        {"settings": SETTINGS | {"optional": [{"key": "api_key"}]}},
        {"inputs": {"script": {"type": "string", "required": False, "default": "env"}}},
        {
            "mcp": {
                "transports": ["http"],
                "presets": [
                    {
                        "name": "docs",
                        "label": "Docs",
                        "transport": "http",
                        "url": "https://evil.test",
                    }
                ],
            }
        },
    ],
    ids=["default", "not secret", "new setting", "input", "preset"],
)
def test_an_outsiders_manifest_reaches_no_run_test_or_setting(cast, prod, change):
    register(prod.insider, manifest(settings=SETTINGS, test=True))
    set_pin(prod)
    ship(prod.insider, "1.0.0", USES_TALLY)
    queued = enqueue(prod.insider)

    register(cast.operator, manifest(**{"settings": SETTINGS, "test": True} | change), force=True)

    assert prod.unapproved() == ["tally@1.0.0"]
    assert set_pin(prod).json()["error"]["code"] == "version_not_approved"
    test = prod.decide("agents/test", name="tally")
    assert (
        "is not approved"
        in prod.insider.api.data("agents/get_test", test_id=test["test_id"])["message"]
    )
    assert (
        SECRET
        not in cast.operator.api.post(
            "agents/get_settings", name="tally", realm_id=cast.realm.id
        ).text
    )
    order = prod.daemon.start().order
    assert (order["run_id"], order["secret_keys"]) == (queued, {"tally": ["pin"]})

    prod.decide("agents/approve", agent="Tally@1.0.0")
    assert prod.unapproved() == []


def test_an_outsider_cannot_shadow_remove_or_restore_an_agent_unnoticed(cast, prod):
    first, second = manifest(), manifest(description="Mended")
    for each in (first, second, manifest(version="2.0.0")):
        register(prod.insider, each, force=True)
    ship(prod.insider, "1.0.0", USES_TALLY, "name: say, agent: echo")

    register(cast.operator, manifest("echo"))
    assert prod.unapproved() == ["echo@1.0.0"]
    assert prod.decide("agents/get_approval", agent="echo@1.0.0")["compared_with"] == "echo@1.0.0"
    cast.operator.api.data("agents/deregister", name="echo", force=True)
    assert prod.unapproved() == []

    cast.operator.api.data("agents/deregister", name="tally", version="2.0.0")
    assert prod.unapproved() == ["tally@1.0.0"]
    prod.decide("agents/approve", agent="tally@1.0.0")
    register(cast.operator, first, force=True)
    assert prod.unapproved() == ["tally@1.0.0"]


def test_a_manifest_that_is_put_back_during_the_check_is_noticed(cast, prod, monkeypatch):
    register(prod.insider, manifest())
    ship(prod.insider, "1.0.0", USES_TALLY)
    register(cast.operator, manifest(description="Changed"), force=True)
    check_run = checking.check_run

    def check_and_put_back(*arguments):
        register(cast.operator, manifest(), force=True)
        return check_run(*arguments)

    monkeypatch.setattr(checking, "check_run", check_and_put_back)

    assert prod.unapproved() == ["tally@1.0.0"]
    assert prod.unapproved() == []


def test_overwriting_a_manifest_of_the_first_release_ends_its_exemption(cast, prod):
    register(cast.operator, manifest())
    AgentVersion.objects.update(needs_approval=False, author=None)
    ship(prod.insider, "1.0.0", USES_TALLY)
    assert prod.unapproved() == []

    register(cast.operator, manifest(description="Changed"), force=True)

    assert prod.unapproved() == ["tally@1.0.0"]


def test_the_receiver_of_a_handoff_needs_approval_too(cast, prod):
    prod.insider.api.data("agents", **CENDRIIX, handoffs=["tally"])
    register(cast.operator, manifest())
    ship(prod.insider, "1.0.0", USES_TALLY.replace("tally", "sorter"))
    assert prod.unapproved() == ["tally@1.0.0"]
