"""`webhooks/…`."""

from typing import Annotated

from django.views.decorators.debug import sensitive_variables
from pydantic import Field
from rest_framework import serializers

from hub.access.permissions import Permission
from hub.api.bodies import OrgBody, PagedBody
from hub.api.endpoints import Call, endpoint
from hub.api.fields import Boolean, OwnedId, Text, Uuid, one_of
from hub.api.serializers import EpochMillis, Reply, StoredJson, flag, page_of
from hub.common.paging import Page
from hub.webhooks import actions, queries
from hub.webhooks.models import SUBSCRIBABLE, Delivery, EventType, Webhook


class WebhookReply(Reply):
    id = serializers.UUIDField()
    name = serializers.CharField()
    origin = serializers.CharField(help_text="Of the URL, the rest of which is never shown.")
    format = serializers.CharField(help_text="`json` or `slack`.")
    events = serializers.ListField(child=serializers.CharField())
    is_enabled = serializers.BooleanField()
    paused_until = EpochMillis(allow_null=True, help_text="When its last `Retry-After` ends.")
    last_state = serializers.ChoiceField(
        Delivery.State.values, allow_null=True, help_text="Of its newest delivery."
    )
    created_at = EpochMillis()


class KeyedReply(Reply):
    webhook = WebhookReply()
    secret = serializers.CharField(help_text="The signing secret, shown only this once.")


class DeliveryAttemptReply(Reply):
    created_at = EpochMillis()
    status = serializers.IntegerField(allow_null=True, help_text="The reply's, if one came.")
    error = serializers.CharField(help_text="Empty after a success.")
    duration_ms = serializers.IntegerField()


class DeliveryReply(Reply):
    id = serializers.UUIDField()
    webhook_id = serializers.UUIDField()
    event_id = serializers.UUIDField(help_text="Sent as the `webhook-id` header.")
    event_type = serializers.ChoiceField(EventType.values)
    payload = StoredJson()
    state = serializers.ChoiceField(Delivery.State.values)
    attempts = DeliveryAttemptReply(many=True)
    next_attempt_at = EpochMillis(source="due_at", allow_null=True)
    created_at = EpochMillis()


class WebhookFields(OrgBody):
    events: list[Annotated[str, one_of(SUBSCRIBABLE)]] | None = Field(
        None, max_length=100, description="A new webhook gets all of them by default."
    )
    is_enabled: Boolean | None = None
    format: Annotated[str, one_of(Webhook.Format.values)] | None = Field(
        None, description="`json` by default. `slack` posts a message to an incoming webhook."
    )


class NewWebhook(WebhookFields):
    name: Text
    url: Text


@endpoint(KeyedReply(), statuses=[201])
@sensitive_variables()
def create_webhook(call: Call, body: NewWebhook) -> actions.WithSecret:
    """Add a webhook"""
    return actions.create(
        call.authorize(Permission.MANAGE_WEBHOOKS),
        name=body.name,
        url=body.url,
        events=SUBSCRIBABLE if body.events is None else body.events,
        is_enabled=body.is_enabled is not False,
        format=body.format or Webhook.Format.JSON,
    )


@endpoint(page_of(WebhookReply))
def get_webhooks(call: Call, body: PagedBody) -> Page[Webhook]:
    """List the webhooks, oldest first"""
    access = call.authorize(Permission.MANAGE_WEBHOOKS)
    return body.page_of(queries.webhooks_of(access.org))


class WebhookRef(OrgBody):
    webhook_id: Annotated[Uuid, OwnedId(Webhook)]


class WebhookChange(WebhookFields, WebhookRef):
    name: Text | None = None
    url: Text | None = None


@endpoint(WebhookReply())
@sensitive_variables()
def update_webhook(call: Call, body: WebhookChange) -> Webhook:
    """Change a webhook, or turn it on or off"""
    access = call.authorize(Permission.MANAGE_WEBHOOKS)
    return actions.update(
        access,
        body.webhook_id,
        name=body.name,
        url=body.url,
        events=body.events,
        is_enabled=body.is_enabled,
        format=body.format,
    )


@endpoint(flag("deleted"))
def delete_webhook(call: Call, body: WebhookRef) -> dict[str, bool]:
    """Delete a webhook with its deliveries"""
    actions.delete(call.authorize(Permission.MANAGE_WEBHOOKS), body.webhook_id)
    return {"deleted": True}


@endpoint(KeyedReply())
def replace_secret(call: Call, body: WebhookRef) -> actions.WithSecret:
    """Replace the signing secret. The old one signs too for 24 hours"""
    return actions.replace_secret(call.authorize(Permission.MANAGE_WEBHOOKS), body.webhook_id)


@endpoint(DeliveryReply(), statuses=[202])
def send_test(call: Call, body: WebhookRef) -> Delivery:
    """Queue a test event"""
    return actions.send_test(call.authorize(Permission.MANAGE_WEBHOOKS), body.webhook_id)


class DeliveryQuery(PagedBody, WebhookRef):
    state: Delivery.State | None = None


@endpoint(page_of(DeliveryReply))
def get_deliveries(call: Call, body: DeliveryQuery) -> Page[Delivery]:
    """List a webhook's deliveries, newest first"""
    access = call.authorize(Permission.MANAGE_WEBHOOKS)
    webhook = queries.get_webhook(access.org, body.webhook_id)
    return body.page_of(queries.deliveries_to(webhook, body.state))


class DeliveryRef(OrgBody):
    delivery_id: Annotated[Uuid, OwnedId(Delivery, "webhook__org")]


@endpoint(DeliveryReply(), statuses=[202])
def redeliver(call: Call, body: DeliveryRef) -> Delivery:
    """Queue a delivery's event again"""
    return actions.redeliver(call.authorize(Permission.MANAGE_WEBHOOKS), body.delivery_id)
