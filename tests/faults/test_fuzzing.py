"""A short, seeded run. `python -m tools.faults --only fuzz` is the long one, on a real server."""

import httpx
from django.db import transaction
from django.test import Client

from tools.faults.fuzzing import Fuzzer
from tools.faults.site import Caller, Site
from tools.faults.things import Things


class Django(httpx.BaseTransport):
    """Nothing commits in a test, so no webhook is sent."""

    undoes_writes = False

    def __init__(self):
        self.client = Client()

    def handle_request(self, request):
        path = request.url.raw_path.decode()
        with transaction.atomic():
            reply = self.client.generic(
                request.method, path, request.read(), headers=request.headers
            )
            transaction.set_rollback(self.undoes_writes)
        content = httpx.ByteStream(reply.getvalue())
        return httpx.Response(reply.status_code, headers=dict(reply.headers), stream=content)


def test_generated_requests_get_no_500_and_no_reply_outside_the_schema(cast, tmp_path):
    site, django = Site(tmp_path), Django()
    site.http = httpx.Client(base_url="http://localhost", transport=django)
    owner, colleague = (Caller(site, person.token) for person in (cast.owner, cast.outsider))
    things = Things(owner, colleague, "http://localhost/hook")
    django.undoes_writes = True

    Fuzzer(site, lambda: things, seed=1).cover(examples=2)

    assert not site.tally.faults, str(site.tally)
    assert site.tally.counts["operations"] > 90
    assert sum(what.startswith("never accepted") for what in site.tally.counts) < 12, str(
        site.tally
    )
