"""`cliq cortex`."""

import pytest


@pytest.mark.parametrize("where", [(), ("--local",)])
def test_write_query_and_delete(cliq, hub, cast, where):
    cliq.env["CLIQ_TOKEN"] = cast.operator.token
    first = cliq.json("cortex", "write", "rule", '{"id": 1, "team": "web"}', *where)
    cliq.run("cortex", "write", "rule", "-", *where, stdin='\ufeff{"id": 2}\r\n')

    assert cliq.json("cortex", "query", "rule", "--where", '{"team": "web"}', *where) == [first]
    assert "Raise --limit" in cliq.run("cortex", "query", "--limit", "1", *where).stderr
    cliq.run("cortex", "delete", first["id"], "--yes", *where)
    assert [each["data"] for each in cliq.json("cortex", "query", *where)] == [{"id": 2}]
    assert cast.realm.entities.count() == (0 if where else 1)
