"""The Teams tab, the team page, the publish form, and teams on the agent pages."""

import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from cliq.core.teams import Bundle
from hub.audit.models import AuditEvent
from tests.support.manifests import manifest, register
from tests.support.teams import publish, team_text

TEAMS = "/orgs/acme/teams/"
SCRIPT = "<script>alert(1)</script>"
CODING = team_text("chain", "1.0.0", "name: a, agent: codex")
EXTRAS = {"README.md": "Keep me", "roles/a.md": "Be brief."}


def files_of(cast, version):
    download = cast.member.browser.get(f"{TEAMS}chain/download/", {"version": version})
    return Bundle.from_zip(download.content).files


def text(reply):
    assert reply.status_code == 200
    return reply.content.decode()


def test_what_an_author_wrote_stays_text_on_every_page(cast):
    phase = f"name: a, agent: 'codex@{SCRIPT}', description: '{SCRIPT}', role: '{SCRIPT}'"
    head = f"description: {SCRIPT}\ntags: ['{SCRIPT}']\ninputs: [{{name: x, label: '{SCRIPT}'}}]"
    readme = f"# Title\n{SCRIPT} [go](javascript:alert(1)) ![x](http://a.test/b)\n\n|a|\n|-:|\n|b|"
    publish(cast.operator, team_text())
    team = team_text("chain", "2.0.0", phase, head=head)
    publish(cast.operator, team, {"README.md": readme}, changelog=SCRIPT)
    for tab in ("", "chain/phases/", "chain/versions/", "chain/files/", "chain/"):
        page = text(cast.member.browser.get(TEAMS + tab))
        assert SCRIPT not in page
        assert "&lt;script&gt;" in page
    assert "<h2>Title</h2>" in page
    assert not any(each in page for each in ('href="javascript', 'src="http://a.test', "style="))


def test_the_team_page_says_what_todays_catalog_lacks_and_links_nested_teams(cast):
    phases = "name: a, agent: ghost", "name: b, type: team, team: '@cliq/hello-world'"
    publish(cast.operator, team_text("chain", "1.0.0", *phases))
    page = text(cast.member.browser.get(f"{TEAMS}chain/"))
    assert "<code>ghost</code> is not registered" in page
    assert f'<a href="{TEAMS}@cliq/hello-world/">' in page
    assert "cliq team install @acme/chain@1.0.0" in page
    assert "Delete team" not in page
    assert "@acme/chain" in text(cast.member.browser.get(f"{TEAMS}@cliq/hello-world/"))


def test_an_uploaded_zip_fills_the_form_and_its_roles_are_published(cast):
    files = {
        "team.yml": team_text("chain", "1.0.0", "name: a, agent: codex"),
        "roles/a.md": "Hi\r\n",
    }
    upload = {"upload": SimpleUploadedFile("Chain.ZIP", Bundle(files).to_zip())}
    assert cast.member.browser.post(f"{TEAMS}-/upload/", upload).status_code == 403
    assert cast.outsider.browser.post(f"{TEAMS}-/upload/", upload).status_code == 404
    upload["upload"].seek(0)
    form = cast.operator.browser.post(f"{TEAMS}-/upload/", upload).context["form"]
    as_a_browser_sends = {**form.data, "manifest": form.data["manifest"].replace("\n", "\r\n")}
    reply = cast.operator.browser.post(f"{TEAMS}-/publish/", as_a_browser_sends)
    assert reply["Location"] == f"{TEAMS}chain/"

    download = cast.member.browser.get(f"{TEAMS}chain/download/")
    archive = zipfile.ZipFile(io.BytesIO(download.content))
    assert {name: archive.read(name).decode() for name in archive.namelist()} == files
    assert download["Content-Disposition"] == 'attachment; filename="acme-chain-1.0.0.zip"'


def test_an_upload_that_is_no_bundle_says_why(cast):
    upload = {"upload": SimpleUploadedFile("team.zip", b"nothing")}
    reply = cast.operator.browser.post(f"{TEAMS}-/upload/", upload, headers={"HX-Request": "true"})
    assert (reply.status_code, b"not a zip" in reply.content) == (422, True)


def test_the_form_keeps_the_text_and_refuses_a_used_version(cast):
    publish(cast.operator, team_text())
    same = {"manifest": team_text().replace("\n", "\r\n"), "bump": "patch"}
    for step in ("check", "publish"):
        page = text(cast.operator.browser.post(f"{TEAMS}-/{step}/", same, follow=True))
        assert "has these files already" in page
    assert len(cast.member.api.data("teams/get_versions", name="chain")["versions"]) == 1
    page = text(cast.operator.browser.post(f"{TEAMS}-/publish/", {"manifest": team_text() + "#"}))
    assert "is already published" in page
    assert "name: chain" in page
    for others in ('["x"]', '{"../x": ""}', "[" * 5000):
        sent = {"manifest": team_text(version="2.0.0"), "others": others}
        assert "notice error" in text(cast.operator.browser.post(f"{TEAMS}-/publish/", sent))


def test_a_new_version_starts_from_the_files_and_the_name_of_the_last(cast):
    publish(cast.operator, team_text(), {"README.md": "Keep me"}, name="renamed")
    form = cast.operator.browser.get(f"{TEAMS}-/publish/?from=@acme/renamed").context["form"]
    assert not AuditEvent.objects.filter(target="@acme/renamed@1.0.1").exists()
    cast.operator.browser.post(f"{TEAMS}-/publish/", {**form.data, "manifest": team_text() + "#"})
    team = cast.member.api.data("teams/get_by_id", name="renamed")
    assert (team["version"], team["readme"]) == ("1.0.1", "Keep me")


@pytest.mark.parametrize("start", ["", "?from=chain", "?from=other"])
def test_team_yml_alone_keeps_the_other_files_of_its_own_team(cast, start):
    publish(cast.operator, CODING, EXTRAS)
    publish(cast.operator, team_text("other"), {"README.md": "Another team's"})
    browser, newer = cast.operator.browser, CODING.replace("1.0.0", "1.0.1")

    typed = browser.get(f"{TEAMS}-/publish/{start}").context["form"].data
    upload = {**typed, "upload": SimpleUploadedFile("team.yml", newer.encode())}
    editor = browser.post(f"{TEAMS}-/upload/", upload)
    assert 'name="leave_out" value="roles/a.md"' in text(editor)
    browser.post(f"{TEAMS}-/publish/", editor.context["form"].data)

    assert files_of(cast, "1.0.1") == {**EXTRAS, "team.yml": newer}


def test_a_file_goes_only_when_it_is_left_out_and_that_is_warned_of(cast):
    publish(cast.operator, CODING, EXTRAS)
    sent = {"manifest": CODING, "bump": "patch", "leave_out": ["README.md"]}
    assert "lacks <code>README.md" in text(cast.operator.browser.post(f"{TEAMS}-/check/", sent))
    cast.operator.browser.post(f"{TEAMS}-/publish/", sent)
    assert files_of(cast, "1.0.1").keys() == {"team.yml", "roles/a.md"}

    [warning] = publish(cast.operator, team_text(), bump="patch")["problems"]
    assert (warning["code"], "`roles/a.md`" in warning["message"]) == ("file_dropped", True)


def test_removal_names_who_needs_the_thing_and_goes_ahead_only_once_told(cast):
    register(cast.operator, manifest())
    publish(cast.operator, team_text("child", "1.0.0", "name: a, agent: tally"))
    publish(cast.operator, team_text("parent", "1.0.0", "name: a, type: team, team: '@acme/child'"))
    browser = cast.operator.browser
    for address in ("/orgs/acme/agents/tally/remove/", f"{TEAMS}child/remove/?version=1.0.0"):
        assert "@acme/parent" in text(browser.get(address))
        assert browser.post(address).status_code == 409
        assert browser.post(address, {"force": "on"}, follow=True).status_code == 200
    assert "has been withdrawn" in text(browser.get(f"{TEAMS}child/"))


def test_a_team_without_a_version_can_still_be_found_and_deleted(cast):
    publish(cast.operator, team_text())
    browser, withdraw = cast.operator.browser, f"{TEAMS}chain/remove/?version=1.0.0"
    assert "only version" in text(browser.get(withdraw))

    page = text(browser.post(withdraw, follow=True))
    assert all(each in page for each in ("<code>1.0.0</code>", "Publish a version", "Delete team"))
    assert f'href="{TEAMS}chain/"' in text(cast.member.browser.get(TEAMS))
    assert "Delete team" not in text(cast.member.browser.get(f"{TEAMS}chain/"))
    assert "withdrawn" in cast.operator.api.error("runs/check", 404, team="chain")["message"]

    assert "Delete" in text(browser.get(f"{TEAMS}chain/remove/"))
    browser.post(f"{TEAMS}chain/remove/")
    assert browser.get(f"{TEAMS}chain/").status_code == 404
    assert publish(cast.operator, team_text())["version"] == "1.0.0"


def test_the_agents_tab_counts_teams_and_nags_only_of_agents_in_use(cast):
    fetch = "agent: s3, sources: [{name: a, ref: b/c}]"
    phases = f"name: a, {fetch}", "name: b, agent: echo", "name: c, agent: echo@1.0.0"
    publish(cast.operator, team_text("one", "1.0.0", "name: a, agent: mesh"))
    publish(cast.operator, team_text("one", "2.0.0", *phases))
    publish(cast.operator, team_text("two"))
    publish(cast.outsider, team_text("theirs", "1.0.0", "name: a, agent: mesh"))

    def directory():
        return cast.member.browser.get("/orgs/acme/agents/?use=used").context["directory"]

    assert [(agent.name, teams) for agent, teams in directory().rows] == [("echo", 2), ("s3", 1)]
    assert directory().unready == ["s3"]
    values = {"access_key_id": "id", "secret_access_key": "secret"}
    cast.admin.api.data("agents/update_settings", name="s3", settings={"values": values})
    assert directory().unready == []
    assert "pins 1.0.0" in text(cast.member.browser.get("/orgs/acme/agents/echo/used-by/"))


def test_lists_make_a_fixed_number_of_queries(cast, same_queries):
    publish(cast.operator, team_text())
    for n, address in enumerate((TEAMS, "/orgs/acme/agents/", "/orgs/acme/agents/echo/used-by/")):
        same_queries(
            lambda address=address: cast.member.browser.get(address),
            lambda n=n: [publish(cast.operator, team_text(f"t{n}-{m}")) for m in range(2)],
        )
