import re
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

from tests.support.accessibility import assert_usable
from tests.support.dispatch import TWO_STEPS, HeldRun
from tools.local_hub import Session

TEAM = TWO_STEPS + "inputs: [{name: release, required: true}]\n"


class Machine:
    """A test client that pairs with a real Hub."""

    id = "box"

    def __init__(self, hub, owner):
        token = owner.data("auth/generate_token", type="realm", realm_ids=[owner.realm_id])
        self.api = Session(hub.url, token["token"])
        self.api.data("daemons/register", daemon_id=self.id, name="box")

    def wait_for_command(self):
        [command] = self.api.data("sync/poll", daemon_id=self.id, wait_ms=50_000)["commands"]
        answer = {"command_id": command["id"]}
        self.api.data("sync/poll", daemon_id=self.id, responses=[answer], wait_ms=0)
        return command["body"]


def test_a_run_is_started_followed_and_steered_without_a_reload(local_hub, open_page):
    local_hub.workers = 2
    local_hub.start()
    owner = local_hub.bootstrap("acme", "ada")
    owner.data("teams/publish", files={"team.yml": TEAM})
    machine, page = Machine(local_hub, owner), open_page(local_hub.url)
    page.goto(local_hub.manage("sign_in_link", "ada").stdout.strip())

    with ThreadPoolExecutor() as pool:
        held_poll = pool.submit(machine.wait_for_command)
        page.get_by_role("link", name="Daemons").click()
        expect(page.locator("#daemons")).to_contain_text("online")
        assert_usable(page)
        page.goto("/orgs/acme/teams/ship/")
        page.get_by_label("release").fill("2.4")
        assert_usable(page)
        page.get_by_role("button", name="Run").dblclick()
        order = held_poll.result()
    assert order["run_context"]["inputs"] == {"release": "2.4"}
    assert owner.data("runs/get")["total"] == 1

    expect(page.locator("#state")).to_have_text("queued")
    # With the timer stopped, only the stream can bring what follows.
    page.add_init_script("window.setInterval = () => {}")
    page.reload()
    page.evaluate("window.isSameLoad = true")
    run, build = HeldRun(machine, order["run_id"], order["lease_id"]), "[data-phase=build]"
    run.report("runs/create")
    run.status("build", "running")
    expect(page.locator(build)).to_have_class(re.compile("state-running"))

    log = page.locator("#log-lines")
    run.log("".join(f"\x1b[32mline {n}\x1b[0m\n" for n in range(400)), phase="build")
    expect(log.locator("samp").last).to_have_text("line 399")
    log.get_by_role("button", name="Show earlier lines").click()
    expect(log.locator("samp")).to_have_count(400)
    review = run.ask_for_review()
    expect(page.locator("#waiting-count")).to_contain_text("1")
    assert_usable(page)

    comment = page.get_by_label("Comment")
    comment.fill("Half a thought")
    log.evaluate("box => box.scrollTop = 40")
    about = {"run_id": run.id, "phase": "build", "name": "report.txt"}
    machine.api.http.post("artifacts/upload", params=about, content=b"All well").raise_for_status()
    run.log("one more\n")
    run.status("build", "done")
    expect(page.locator(build)).to_have_class(re.compile("state-done"))
    expect(log.locator("samp")).to_have_count(401)
    expect(comment).to_be_focused()
    assert log.evaluate("box => box.scrollTop") == 40

    owner.data("reviews/verdict", review_id=review, action="PASS")
    run.complete("failed", error="The tests failed.")
    expect(page.locator("#reason")).to_contain_text("The tests failed.")
    expect(comment).to_have_value("Half a thought")
    page.get_by_role("searchbox").fill("LINE 39")
    expect(log.locator("mark")).to_have_count(11)
    with page.expect_download() as download:
        page.get_by_role("link", name="report.txt").click()
    assert download.value.path().read_bytes() == b"All well"
    assert page.evaluate("window.isSameLoad")

    page.get_by_text("Resume…").click()
    assert_usable(page)
    page.get_by_role("button", name="Resume", exact=True).click()
    expect(page.locator("#state")).to_have_text("queued")
    page.get_by_role("link", name="Runs").click()
    assert_usable(page)
    page.get_by_role("searchbox").fill("nothing like it")
    expect(page.locator("#results")).to_contain_text("No run matches")
