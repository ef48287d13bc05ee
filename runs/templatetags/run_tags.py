"""The tags and filters of the pages about runs, and the count on the top bar."""

import re
from collections.abc import Iterable
from datetime import timedelta

from django import template
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from catalog.teams.models import Team
from cliq.core.pricing import cost_text
from cliq.core.printed import plain
from cliq.core.wording import printable
from hub.access.actors import Access
from runs.costs.usage import Totals
from runs.history.models import Cost
from runs.pages.maps import Item
from runs.reviews.queries import pending_for, roots_held_by
from runs.triggers.queries import triggers_of

_HUNK = re.compile(r"@@ -(\d{1,9})\S* \+(\d{1,9})")
_LINE_TAGS = {"+": "ins", "-": "del", " ": "span"}

register = template.Library()
register.filter(plain)
register.filter(printable)


@register.simple_tag
def count_waiting(access: Access) -> int:
    return roots_held_by(pending_for(access)).count()


@register.simple_tag
def count_triggers(access: Access, team: Team) -> int:
    return triggers_of(access, team).count()


@register.simple_tag
def state_badge(state: str, count: int | None = None) -> SafeString:
    """Of a run or a phase, or of this many."""
    words = state.replace("_", " ")
    label = words if count is None else f"{amount(count)} {words}"
    return format_html('<span class="badge state-{}">{}</span>', state, label)


@register.filter
def spelled(span: timedelta | None) -> str:
    return "" if span is None else duration(span / timedelta(milliseconds=1))


@register.filter
def duration(milliseconds: float | None) -> str:
    if milliseconds is None:
        return "unknown"
    if milliseconds < 1000:
        return f"{max(milliseconds, 0):.0f} ms"  # a daemon's clock may be ahead of the Hub's
    minutes, seconds = divmod(int(milliseconds // 1000), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours:,} h {minutes} min"
    return f"{minutes} min {seconds} s" if minutes else f"{seconds} s"


@register.filter
def amount(count: int | None) -> str:
    return "unknown" if count is None else f"{count:,}"


@register.filter
def cost(used: Totals | Cost) -> str:
    return cost_text(used.cost_usd, used.known_cost_usd)


@register.filter
def tiles(items: Iterable[Item], runs_url: str) -> SafeString:
    """A template takes too long over a thousand. An item holds no text that anyone has written."""
    url = escape(runs_url)
    return mark_safe(
        "".join(
            f'<a class="state-{state}" href="{url}{run_id}/" title="Item {number}: {state}" '
            f'aria-label="Item {number}: {state}" tabindex="-1"></a>'
            if run_id
            else "<span></span>"
            for number, state, run_id in items
        )
    )


@register.filter
def marked(line: str, words: str) -> SafeString:
    """With the first few places that hold these words picked out."""
    parts = re.split(f"({re.escape(words)})", line, maxsplit=20, flags=re.I) if words else [line]
    return mark_safe(
        "".join(f"<mark>{escape(p)}</mark>" if i % 2 else escape(p) for i, p in enumerate(parts))
    )


@register.filter
def diff_lines(patch: str) -> SafeString:
    """Each with its number: in the old file if it was deleted, and otherwise in the new."""
    old = new = 0
    drawn = []
    for line in map(printable, patch.split("\n")):
        if hunk := _HUNK.match(line):
            old, new = map(int, hunk.groups())
        mark = line[:1]
        if mark not in _LINE_TAGS:
            drawn.append(f'<span class="hunk">{escape(line)}</span>')
            continue
        tag, number = _LINE_TAGS[mark], old if mark == "-" else new
        drawn.append(f'<{tag} data-line="{number}">{escape(line)}</{tag}>')
        old, new = old + (mark != "+"), new + (mark != "-")
    return mark_safe("".join(drawn))
