"""The routes of Cortex."""

from tests.sweep.route import api, form, page

TESTED_ELSEWHERE = dict.fromkeys(
    ("v1/cortex/query", "v1/cortex/write"), "tests/runs/test_cortex.py"
)


def things(cast):
    return {"entity": cast.owner.api.data("cortex/write", entity="note", data={"id": 1})["id"]}


ROUTES = [
    api("cortex/delete", "operator", writes=True, id="{entity}"),
    page("cortex/"),
    form("cortex/{entity}/delete/", "operator"),
]
