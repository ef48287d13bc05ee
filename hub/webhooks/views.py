"""The pages of an org's webhooks."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters

from hub.access.permissions import Permission
from hub.common.paging import paginate
from hub.web.forms import bind, refusals_on
from hub.web.pages import FORM, POST, OrgRequest, org_page
from hub.web.stale import in_turn, unless_stale
from hub.webhooks import actions, queries
from hub.webhooks.forms import NewWebhookForm, WebhookForm
from hub.webhooks.models import Delivery, Webhook
from hub.webhooks.sending import body_of


@sensitive_post_parameters("url")
@org_page(Permission.MANAGE_WEBHOOKS, FORM)
def webhooks(request: OrgRequest) -> HttpResponse:
    form = bind(NewWebhookForm, request)
    if form.is_valid():
        with refusals_on(form):
            made = actions.create(request.access, **form.cleaned_data)
            if made.webhook.format == Webhook.Format.SLACK:  # which checks no signature
                return _back_to(request, made.webhook.id, f"Added {made.webhook}.")
            return _show_secret(request, made)
    context = {"form": form, "webhooks": queries.webhooks_of(request.access.org)}
    return render(request, "webhooks/list.html", context)


@org_page(Permission.MANAGE_WEBHOOKS)
def deliveries(request: OrgRequest, webhook_id: UUID) -> HttpResponse:
    webhook, state = queries.get_webhook(request.access.org, webhook_id), request.GET.get("state")
    page = paginate(queries.deliveries_to(webhook, state), cursor=request.GET.get("cursor"))
    context = {
        "webhook": webhook,
        "page": page,
        "state": state or "",
        "states": Delivery.State.choices,
        "is_sending": webhook.is_enabled and any(each.due_at for each in page.items),
    }
    return render(request, "webhooks/deliveries.html", context)


@org_page(Permission.MANAGE_WEBHOOKS)
def delivery(request: OrgRequest, delivery_id: UUID) -> HttpResponse:
    found = queries.get_delivery(request.access.org, delivery_id)
    context = {"delivery": found, "webhook": found.webhook, "body": body_of(found)}
    return render(request, "webhooks/delivery.html", context)


@sensitive_post_parameters("url")
@org_page(Permission.MANAGE_WEBHOOKS, FORM)
@in_turn
def edit(request: OrgRequest, webhook_id: UUID) -> HttpResponse:
    webhook = queries.get_webhook(request.access.org, webhook_id)
    form = unless_stale(bind(WebhookForm, request, webhook=webhook))
    if form.is_valid():
        with refusals_on(form):
            saved = actions.update(request.access, webhook_id, **form.cleaned_data)
            return _back_to(request, webhook_id, f"Saved {saved}.")
    return render(request, "webhooks/edit.html", {"form": form, "webhook": webhook})


@org_page(Permission.MANAGE_WEBHOOKS, POST)
def delete(request: OrgRequest, webhook_id: UUID) -> HttpResponse:
    messages.success(request, f"Deleted {actions.delete(request.access, webhook_id)}.")
    return redirect("webhooks", request.access.org.slug)


@org_page(Permission.MANAGE_WEBHOOKS, POST)
def replace_secret(request: OrgRequest, webhook_id: UUID) -> HttpResponse:
    return _show_secret(request, actions.replace_secret(request.access, webhook_id))


@org_page(Permission.MANAGE_WEBHOOKS, POST)
def send_test(request: OrgRequest, webhook_id: UUID) -> HttpResponse:
    actions.send_test(request.access, webhook_id)
    return _back_to(request, webhook_id, "Queued a test event.")


@org_page(Permission.MANAGE_WEBHOOKS, POST)
def redeliver(request: OrgRequest, delivery_id: UUID) -> HttpResponse:
    queued = actions.redeliver(request.access, delivery_id)
    return _back_to(request, queued.webhook_id, "Queued the event again.")


def _show_secret(request: OrgRequest, made: actions.WithSecret) -> HttpResponse:
    # In this reply and not after a redirect, so that the secret is never stored in the clear.
    context = {"webhook": made.webhook, "secret": made.secret}
    return render(request, "webhooks/secret.html", context)


def _back_to(request: OrgRequest, webhook_id: UUID, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect("webhook", request.access.org.slug, webhook_id)
