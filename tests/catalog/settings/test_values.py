import pytest

from hub.audit.models import AuditEvent
from tests.support.manifests import manifest, register

JIRA = {"base_url": "https://jira.example.test", "email": "bot@example.test", "api_token": "t0ken"}


def test_an_agent_is_ready_once_its_required_keys_have_values(cast, settings_of):
    jira = settings_of(cast.admin, "jira")
    before = jira.get()
    assert before["missing_required"] == list(JIRA)
    assert before["values"] == dict.fromkeys(JIRA, "")
    assert (before["required_total"], before["required_configured"]) == (3, 0)

    after = jira.save(JIRA)
    assert after["values"] == {**JIRA, "api_token": "••••"}
    assert after["source"] == dict.fromkeys(JIRA, "org")
    assert after["all_required_configured"]


def test_a_realm_overrides_the_org_until_its_value_is_cleared(cast, settings_of):
    settings_of(cast.admin, "jira").save(JIRA)
    in_realm = settings_of(cast.operator, "jira", cast.realm)

    now = in_realm.save({"email": "prod@example.test"})
    assert (now["values"]["email"], now["source"]["email"]) == ("prod@example.test", "realm")
    assert now["inherited"] == {"base_url": True, "email": False, "api_token": True}
    assert settings_of(cast.admin, "jira").get()["values"]["email"] == JIRA["email"]
    assert in_realm.save(clear=["email"])["values"]["email"] == JIRA["email"]


def test_what_is_required_follows_the_peer_and_its_default(cast, settings_of):
    git = settings_of(cast.admin, "git")
    assert git.get()["missing_required"] == ["github.token"]
    assert git.get()["values"]["provider"] == ""

    missing = git.save({"provider": "bitbucket"})["missing_required"]
    assert missing == ["bitbucket.email", "bitbucket.api_token", "bitbucket.workspace"]


def test_an_undeclared_key_is_refused_with_the_nearest_and_nothing_is_saved(cast, settings_of):
    jira = settings_of(cast.admin, "jira")
    [problem] = jira.refused(422, {"email": "a@b.test", "api_tokn": "x"})["details"]["problems"]

    assert "`api_token`" in problem["hint"]
    assert jira.get()["values"]["email"] == ""


@pytest.mark.parametrize(
    ("values", "status"),
    [
        ({"email": "a\0b"}, 422),
        ({"email": "\ud800"}, 422),
        ({"\ud800\0": "x"}, 422),
        (["email"], 422),
        ({"email": "x" * 70_000}, 413),
    ],
)
def test_a_bad_value_is_refused(cast, settings_of, values, status):
    assert settings_of(cast.admin, "jira").refused(status, values)["message"]


def test_numbers_and_booleans_are_saved_as_their_text(cast, settings_of):
    saved = settings_of(cast.admin, "email").save({"smtp_port": 25, "tls": False})["values"]
    assert (saved["smtp_port"], saved["tls"]) == ("25", "false")


def test_a_value_that_a_new_version_drops_is_kept_as_an_orphan(cast, settings_of):
    register(cast.admin, manifest(settings={"required": ["region"]}))
    tally = settings_of(cast.admin, "tally")
    tally.save({"region": "eu"})
    register(cast.admin, manifest(version="2.0.0"))

    assert (tally.get()["orphaned"], tally.get()["values"]) == (["region"], {"region": "eu"})
    assert b"Orphaned" in cast.admin.browser.get("/orgs/acme/agents/tally/settings/").content
    assert tally.save(clear=["region"])["orphaned"] == []


def test_a_restricted_realm_takes_values_only_from_its_members(cast, settings_of):
    cast.realm.is_restricted = True
    cast.realm.save()
    jira = settings_of(cast.operator, "jira", cast.realm)
    assert "restricted" in jira.refused(403, {"email": "a@b.test"})["message"]

    cast.realm.members.add(cast.operator.user.memberships.get())
    assert jira.save({"email": "a@b.test"})["source"]["email"] == "realm"


def test_orgs_do_not_share_the_values_of_a_built_in(cast, settings_of):
    settings_of(cast.admin, "jira").save(JIRA)

    assert settings_of(cast.outsider, "jira").get()["values"]["email"] == ""
    settings_of(cast.outsider, "jira", cast.realm).refused(404, JIRA)


def test_the_audit_log_names_the_keys(cast, settings_of):
    settings_of(cast.admin, "jira", cast.realm).save(JIRA)

    event = AuditEvent.objects.get(action="settings.update")
    assert (event.target, event.details) == ("jira", {"realm": "default", "set": sorted(JIRA)})


def test_every_agents_settings_come_in_a_fixed_number_of_queries(cast, settings_of, same_queries):
    def add_rows():
        for name in ("one", "two", "three"):
            register(cast.admin, manifest(name, settings={"required": ["region"]}))
            settings_of(cast.admin, name).save({"region": "eu"})

    same_queries(lambda: cast.member.api.post("agents/get_settings"), add_rows)
    ready = {
        s["name"]: s["all_required_configured"] for s in cast.member.api.data("agents/get_settings")
    }
    assert (ready["two"], ready["jira"]) == (True, False)


def test_the_agents_tab_filters_on_setup_in_the_chosen_realm(cast, settings_of):
    def needing(**filters):
        reply = cast.member.browser.get("/orgs/acme/agents/", {"setup": "needed", **filters})
        return {agent.name for agent in reply.context["directory"].page.items}

    assert {"jira", "git"} <= needing()
    assert not {"exec", "codex"} & needing()

    cast.admin.api.data("realms/create", slug="prod", name="Production")
    settings_of(cast.admin, "jira", cast.realm).save(JIRA)
    settings_of(cast.admin, "codex").call("enable_mcp_preset", server="github")
    assert {"jira", "codex"} & needing() == {"codex"}
    assert "jira" in needing(realm="prod")


def test_the_form_does_not_undo_what_a_colleague_saved_meanwhile(cast, settings_of):
    jira = settings_of(cast.owner, "jira")
    jira.save({"email": "new@example.test"})
    stale = {"was:email": "", "value:email": "", "value:base_url": " https://jira.example.test "}
    cast.admin.browser.post("/orgs/acme/agents/jira/settings/", stale)

    assert jira.get()["values"] == {**JIRA, "email": "new@example.test", "api_token": ""}


def test_a_refused_form_keeps_what_was_typed_but_for_secrets(cast):
    typed = {"value:email": "kept@example.test", "value:api_token": "s3cr3t\0"}
    page = cast.admin.browser.post("/orgs/acme/agents/jira/settings/", typed).text

    assert "Nothing was saved" in page
    assert "kept@example.test" in page
    assert "s3cr3t" not in page


@pytest.mark.parametrize(
    ("url", "is_link"), [("https://example.test/k", True), ("javascript:x()", False)]
)
def test_only_a_web_address_becomes_a_help_link(cast, url, is_link):
    register(cast.admin, manifest(settings={"required": [{"key": "token", "help_url": url}]}))
    assert (url in cast.admin.browser.get("/orgs/acme/agents/tally/settings/").text) == is_link
