import pytest

from catalog.models import Agent, AgentVersion
from hub.common.sql import Select, insert_unless_taken
from hub.models import Org, Realm, Token, User

pytestmark = pytest.mark.database


def columns_of(row):
    return {field.attname: getattr(row, field.attname) for field in row._meta.concrete_fields}


@pytest.mark.parametrize("model", [Token, User, Org, Realm, Agent, AgentVersion])
def test_a_row_is_read_as_the_orm_reads_it(cast, model):
    cast.member.api.data("session/get")
    expected = model.objects.earliest("created_at")
    select = Select(model, sql=f"FROM {model._meta.db_table} WHERE id = %s")

    [[found]] = select.rows(expected.id)

    assert columns_of(found) == columns_of(expected)


def test_an_outer_join_gives_none_and_a_deferred_column_comes_when_asked_for(cast):
    join = "FROM catalog_agent LEFT JOIN hub_org ON hub_org.id = org_id WHERE key = %s"

    [[agent, org]] = Select(Agent, Org, sql=join, defer=["search_text"]).rows("jira")

    assert (org, agent.get_deferred_fields()) == (None, {"search_text"})
    assert "jira" in agent.search_text


def test_a_row_is_inserted_as_the_orm_would_unless_its_name_is_taken(cast):
    first, second = (Agent(org=cast.org, name=name, key="tally") for name in ("Tally", "TALLY"))

    assert [insert_unless_taken(first), insert_unless_taken(second)] == [True, False]

    assert columns_of(cast.org.agents.get(key="tally")) == columns_of(first)
