from dataclasses import dataclass

import pytest
from django.utils import timezone

from hub.webhooks import tasks
from hub.webhooks.actions import announce
from hub.webhooks.models import Delivery, EventType
from hub.webhooks.networks import allowed_networks
from tests.support.cast import Cast
from tests.support.receiver import Receiver


@pytest.fixture
def receiver(settings):
    settings.WEBHOOK_ALLOWED_NETWORKS = allowed_networks("127.0.0.1/32")
    with Receiver() as receiver:
        yield receiver


@dataclass
class Hook:
    """One of acme's webhooks. No transaction commits here, so the sweep does the sending."""

    cast: Cast
    id: str
    secret: str

    def call(self, verb, **body):
        return self.cast.admin.api.data(f"webhooks/{verb}", webhook_id=self.id, **body)

    def log(self, **filters):
        return self.call("get_deliveries", **filters)["items"]

    def fire(self, **data):
        """Announce a finished run, and give the newest delivery once it has been tried."""
        announce(self.cast.org, EventType.RUN_FINISHED, data)
        tasks.sweep()
        return next(iter(self.log()), None)

    def retry_now(self):
        Delivery.objects.exclude(due_at=None).update(due_at=timezone.now())
        tasks.sweep()
        return self.log()[0]


@pytest.fixture
def add_hook(cast, receiver):
    def add(url=receiver.url, **fields):
        made = cast.admin.api.data("webhooks/create", name="Pager", url=url, **fields)
        return Hook(cast, made["webhook"]["id"], made["secret"])

    return add


@pytest.fixture
def hook(add_hook):
    return add_hook()
