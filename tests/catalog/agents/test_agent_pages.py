import json

from tests.support.manifests import manifest, register, sample

AGENTS = "/orgs/acme/agents/"


def test_a_filters_count_is_what_choosing_it_would_show(cast):
    register(cast.operator, sample("tracker"))
    register(cast.operator, sample("writer"))

    directory = cast.member.browser.get(AGENTS + "?origin=custom&type=llm").context["directory"]

    counts = {c.option.value: c.count for _, choices in directory.facets for c in choices}
    assert [agent.name for agent in directory.page.items] == ["writer"]
    assert (counts["connector"], counts["builtin"], counts["custom"]) == (1, 7, 1)


def test_the_list_starts_with_the_orgs_own_and_continues_on_a_next_page(cast):
    for number in range(30):
        register(cast.operator, manifest(f"z{number:02}"))

    first = cast.member.browser.get(AGENTS).context["directory"]
    second = cast.member.browser.get(AGENTS, {"cursor": first.page.next_cursor}).context[
        "directory"
    ]

    assert (first.total, len(first.page.items)) == (54, 50)
    assert [agent.name for agent in second.page.items] == ["s3", "slack", "team", "zendesk"]


def test_an_empty_list_gives_the_command_with_this_hubs_address(cast):
    page = cast.operator.browser.get(AGENTS + "?q=nothing-like-it").text

    assert "cliq login --hub http://testserver" in page


def test_a_member_is_offered_nothing_that_they_may_not_do(cast):
    register(cast.operator, manifest())

    for path in ("", "tally/", "tally/versions/"):
        for person, offered in ((cast.operator, True), (cast.member, False)):
            page = person.browser.get(AGENTS + path).text
            assert ("/register/" in page or "/remove/" in page) == offered


def test_the_form_keeps_the_text_and_marks_each_problem(cast):
    text = "\nname: tally\nversion: 1.0.0\ndescription: x\nentry: x\nagent_type: exce\n"

    page = cast.operator.browser.post(AGENTS + "-/register/", {"manifest": text})

    assert page.context["form"]["manifest"].value() == text
    assert "line 6" in page.text
    assert "Did you mean <code>exec</code>?" in page.text


def test_the_form_asks_before_overwriting(cast):
    register(cast.operator, manifest())
    form = {"manifest": json.dumps(manifest(description="Other"))}

    refused = cast.operator.browser.post(AGENTS + "-/register/", form)
    forced = cast.operator.browser.post(AGENTS + "-/register/", {**form, "force": "on"})

    assert list(refused.context["form"].errors) == ["force"]
    assert forced["Location"] == AGENTS + "tally/"


def test_the_versions_tab_compares_with_the_version_before(cast):
    for version, binaries in (("1.0.0", []), ("1.1.0", ["jq"]), ("1.2.0", ["jq", "yq"])):
        register(cast.operator, manifest(version=version, binaries=binaries))

    def changes(query):
        page = cast.member.browser.get(f"{AGENTS}tally/versions/{query}")
        return [change.path for change in page.context["changes"]]

    assert changes("") == ["binaries.yq"]
    assert changes("?from=1.0.0") == ["binaries.jq", "binaries.yq"]
    assert changes("?version=1.0.0") == []


def test_removing_a_version_says_which_takes_over(cast):
    for version in ("1.0.0", "2.0.0+b/1"):
        register(cast.operator, manifest(version=version))
    register(cast.operator, manifest(version="0.9.0"))
    address = AGENTS + "tally/remove/?version=1.0.0"

    assert "<code>0.9.0</code> becomes the latest" in cast.operator.browser.get(address).text
    assert "0.9.0" in cast.operator.browser.post(address, follow=True).text


def test_fields_named_like_a_dicts_methods_are_shown(cast):
    inputs = {name: {"type": "string", "required": False} for name in ("values", "items", "zed")}
    output = {"data": {"items": "number", "zod": "string"}}
    register(cast.operator, manifest(inputs=inputs, output=output))

    page = cast.member.browser.get(AGENTS + "tally/").text

    assert ">zed<" in page
    assert "data.zod" in page
