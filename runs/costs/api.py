"""`prices/…`: an org's own prices, in US dollars for a million tokens."""

from pydantic import Field
from rest_framework import serializers

from cliq.protocol.fields import MAX_NAME_LENGTH
from hub.access.permissions import Permission
from hub.api.bodies import OrgBody, PagedBody
from hub.api.endpoints import Call, endpoint
from hub.api.fields import Dollars, Text
from hub.api.serializers import Reply, flag, page_of
from hub.common.paging import Page
from runs.costs import actions, queries
from runs.costs.models import ModelPrice


class PriceReply(Reply):
    model = serializers.CharField()
    input_per_mtok = serializers.FloatField()
    output_per_mtok = serializers.FloatField()
    cache_read_per_mtok = serializers.FloatField(allow_null=True)
    cache_write_per_mtok = serializers.FloatField(allow_null=True)


@endpoint(page_of(PriceReply))
def get_prices(call: Call, body: PagedBody) -> Page[ModelPrice]:
    """List an org's own prices"""
    return body.page_of(queries.prices_of(call.authorize(Permission.READ)))


class PriceRef(OrgBody):
    model: Text = Field(
        max_length=MAX_NAME_LENGTH,
        description="A model's name in any case, or the start of several names and `*`.",
    )


class NewPrice(PriceRef):
    input_per_mtok: Dollars = Field(description="US dollars for a million tokens.")
    output_per_mtok: Dollars
    cache_read_per_mtok: Dollars | None = Field(None, description="By default, as other input.")
    cache_write_per_mtok: Dollars | None = Field(None, description="By default, as other input.")


@endpoint(PriceReply())
def set_price(call: Call, body: NewPrice) -> ModelPrice:
    """Set the org's own price for a model, which goes before its list price"""
    access = call.authorize(Permission.MANAGE_PRICES)
    return actions.set_price(access, **body.model_dump(exclude={"org_id"}))


@endpoint(flag("deleted"))
def delete_price(call: Call, body: PriceRef) -> dict[str, bool]:
    """Delete one of the org's own prices"""
    actions.delete_price(call.authorize(Permission.MANAGE_PRICES), body.model)
    return {"deleted": True}
