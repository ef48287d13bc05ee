"""An upgrade under load: a real Hub, a real cliqd and a steady stream of runs."""

import threading
from concurrent.futures import ThreadPoolExecutor

from cliq.daemon.cli import main as cliqd
from tests.support.engine import REVIEW, sh
from tests.support.servers import eventually


def test_a_daemon_is_drained_and_restarted_under_load_and_no_run_crashes(site, cliq):
    cliq.env |= {"CLIQ_API_URL": site.hub.url, "CLIQ_TOKEN": site.owner.token}
    record = f"echo {{{{run.id}}}} >> {site.folder / 'repo' / 'started'}"
    team = site.publish(sh("work", f"{record}; sleep 0.5"))
    reviewed = site.enqueue(f"name: check, {REVIEW}")
    site.until(reviewed, "awaiting_input")
    queued, enough = [], threading.Event()

    def started():
        return site.read("started").split()

    def stream():
        while not enough.wait(0.05):
            if len(queued) < len(started()) + 3:
                queued.append(site.owner.data("runs/enqueue", team=team)["run_id"])

    with ThreadPoolExecutor() as pool:
        streaming = pool.submit(stream)
        try:
            eventually(lambda: len(started()) >= 3)
            drain = cliq.json("daemon", "drain", site.daemon_id, "--wait")["drain"]
            assert (drain["is_safe_to_stop"], drain["runs_waiting"]) == (True, 1)
            before = started()

            assert site.daemon.stop() == 0
            site.daemon.arguments += ("--label", "gpu")
            site.daemon.env["CLIQ_DAEMON_LABELS"] = "overruled"
            site.daemon.start()
            site.decide("PASS")
            site.until(reviewed, "completed")
            assert len(queued) > len(before) == len(started())

            assert cliq.json("daemon", "resume", site.daemon_id)["labels"] == ["gpu"]
            eventually(lambda: len(started()) >= len(before) + 4)
        finally:
            enough.set()
        streaming.result()

    for run_id in queued:
        site.until(run_id, "completed")
    assert sorted(started()) == sorted(queued)


def test_a_bad_label_is_refused_at_the_start(cliq):
    said = cliq.run(program=cliqd, exits=2, CLIQ_DAEMON_LABELS="gpu,Big").stderr
    assert "`Big` is not a label" in said
