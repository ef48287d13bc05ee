"""The routes of `catalog.blueprints` and `runs.imports`, and Cendriix's."""

import json
from base64 import b64encode

from tests.support.formats import CENDRIIX, blueprint, case
from tests.sweep.route import api, form, page

# The sweep sends only GET and POST.
TESTED_ELSEWHERE = {
    "v1/agent-blueprints/<str:id>": "tests/catalog/blueprints/test_blueprint_routes.py"
}
FILES = blueprint(title="Changed")


def things(cast):
    cast.owner.api.data("agent-blueprints/install", files=blueprint())
    packed = {path: b64encode(text.encode()).decode() for path, text in FILES.items()}
    return {"packed": json.dumps(packed), "events": case("events/worker-stdout.jsonl")}


ROUTES = [
    api("agents", "operator", writes=True, org_id="{org}", **CENDRIIX),
    api("agent-blueprints/validate", "member", org_id="{org}", files=FILES),
    api("agent-blueprints/install", "operator", writes=True, org_id="{org}", files=FILES),
    api("agent-blueprints/crew/update", "operator", writes=True, org_id="{org}", files=FILES),
    api(
        "runs/import", "operator", writes=True, org_id="{org}", format="clearideas", text="{events}"
    ),
    page("agents/-/install/", "operator"),
    form("agents/-/install/", "operator", packed="{packed}"),
    form("agents/crew/update/", "operator", writes=False),
]
