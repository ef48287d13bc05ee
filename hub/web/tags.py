"""The tags and filters that every template has."""

import json
from collections.abc import Mapping
from datetime import datetime, timedelta
from functools import cache
from typing import Any
from urllib.parse import urlencode

from django import template
from django.urls import reverse
from django.utils import timezone
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.timesince import timesince, timeuntil
from lucide.templatetags.lucide import lucide
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from cliq.core.pricing import digits_of, dollars
from hub.spending.queries import spend_of
from hub.web.stale import SEEN, mark_of

register = template.Library()
register.filter(dollars)
register.filter("digits", digits_of)
register.filter("spend", spend_of)

_MOST_HIGHLIGHTED = 100_000


@register.simple_tag
@cache
def icon(name: str, size: int = 16) -> str:
    return lucide(name, size=size, aria_hidden="true", **{"class": "icon"})


@register.simple_tag(takes_context=True)
def org_url(context: template.Context, name: str, *args: Any) -> str:
    """`{% url %}` for a page of the current org."""
    return reverse(name, args=[context["org"].slug, *args])


@register.simple_tag
def current(here: Any, *places: Any) -> str:
    """Marks a link as leading to where the reader is, if that is one of these places."""
    return mark_safe('aria-current="page"') if here in places else ""


@register.simple_tag(takes_context=True)
def toggle_filter(context: template.RequestContext, parameter: str, value: str) -> str:
    """This list's first page, with the filter chosen or, if it is chosen now, dropped."""
    query = {name: text for name, text in context.request.GET.items() if text and name != "cursor"}
    if query.pop(parameter, None) != value:
        query[parameter] = value
    return context.request.path + (f"?{urlencode(query)}" if query else "")


@register.simple_tag(takes_context=True)
def cliq_command(context: template.Context, arguments: str) -> str:
    """The lines that run a command of the CLI against this Hub and org."""
    org = f" --org {context['org'].slug}" if len(context["accesses"]) > 1 else ""
    return f"cliq login --hub {context['hub_url']}\ncliq {arguments}{org}"


# `mapping.items` would look up a key named "items" first, and users choose the keys.


@register.filter
def pairs(mapping: Mapping[Any, Any]) -> list[tuple[Any, Any]]:
    return list(mapping.items())


@register.filter
def values(mapping: Mapping[Any, Any]) -> list[Any]:
    return list(mapping.values())


@register.filter
def prose(text: str) -> SafeString:
    """Plain text, with what stands between backticks set as code."""
    parts = str(escape(text)).split("`")
    if len(parts) % 2 == 0:
        parts[-2:] = ["`".join(parts[-2:])]
    return mark_safe("".join(f"<code>{p}</code>" if i % 2 else p for i, p in enumerate(parts)))


@register.filter
def web_link(address: str) -> str:
    """The address if it is safe to link to, and otherwise nothing."""
    return address if address.lower().startswith(("https://", "http://")) else ""


@register.filter
def literal(value: Any) -> str:
    """A JSON value as it would be typed."""
    return value if isinstance(value, str) and value else json.dumps(value, ensure_ascii=False)


@register.filter
def coloured(code: str, language: str) -> SafeString:
    if len(code) > _MOST_HIGHLIGHTED:
        return escape(code)
    formatter = HtmlFormatter(nowrap=True, classprefix="tok-")
    return mark_safe(highlight(code, get_lexer_by_name(language), formatter).rstrip("\n"))


@register.filter
def seen(value: Any) -> SafeString:
    """The hidden field by which `require_unchanged` knows what a control showed."""
    return format_html('<input type="hidden" name="{}" value="{}">', SEEN, mark_of(value))


@register.filter
def moment(at: datetime) -> SafeString:
    """How long ago or ahead a time is, with the exact time on hover.

    People plan by what lies ahead, so that is never rounded by more than a minute.
    """
    now = timezone.now()
    ahead = at - now
    if ahead >= timedelta(days=1):
        words = f"on {at:%Y-%m-%d} at {at:%H:%M} UTC"
    elif ahead >= timedelta(minutes=1):
        words = f"in {timeuntil(at + timedelta(seconds=30), now)}"
    elif ahead > timedelta(seconds=5):  # less may be two machines' clocks
        words = "in under a minute"
    else:
        words = f"{timesince(at, depth=1)} ago" if ahead <= -timedelta(minutes=1) else "just now"
    exact = f"{at:%Y-%m-%d %H:%M:%S} UTC"
    return format_html('<time datetime="{}" title="{}">{}</time>', at.isoformat(), exact, words)
