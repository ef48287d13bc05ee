import threading
from functools import partial

import pytest

from tests.support.dispatch import FakeDaemon, enqueue, publish
from tests.support.servers import at_once

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.mark.parametrize("route", ["daemons/remove", "realms/delete", "orgs/delete"])
def test_a_deletion_goes_through_while_runs_report_and_are_steered(cast, route):
    owner = cast.owner
    realm_id = owner.api.data("realms/create", slug="busy", name="Busy")["realm"]["id"]
    publish(owner)
    daemon = FakeDaemon(owner, cast.org.realms.get(id=realm_id), capacity=3)
    runs = [(enqueue(owner, realm_id=realm_id), daemon.start())[1] for _ in range(3)]
    busy, deleted = threading.Barrier(len(runs) + 1, timeout=60), threading.Event()

    def keep_busy(run):
        event = {"event_type": "a2a.handoff", "created_at": 0}  # its audit row points at the org
        statuses = set()
        busy.wait()
        for _ in range(10):
            statuses.add(
                daemon.api.post("runs/report_activity", **run.body(events=[event])).status_code
            )
            statuses.add(owner.api.post("runs/cancel", run_id=run.id).status_code)
            if deleted.is_set():
                break
        return statuses

    def delete():
        busy.wait()
        reply = owner.api.post(route, daemon_id=daemon.id, realm_id=realm_id, confirm="acme")
        deleted.set()
        return reply.status_code

    deletion, *others = at_once(delete, *(partial(keep_busy, run) for run in runs))

    assert deletion == 200
    assert set().union(*others) <= {200, 401, 404, 409, 410, 503}
