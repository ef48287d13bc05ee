"""The table of the Insights tab as CSV."""

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from cliq.core.insights import Grouping
from hub.common.spreadsheets import BYTE_ORDER_MARK, CSV_TYPE, as_text, csv_lines
from runs.insights.api import InsightFigures
from runs.insights.figures import Figures
from runs.insights.queries import Insights

_DETAILS = {Grouping.TRIGGER: "team", Grouping.AGENT_VERSION: "version"}


def csv_response(insights: Insights, grouping: Grouping, groups: list[Figures]) -> HttpResponse:
    """The columns are the fields of `insights/get`. What is unknown is an empty cell."""
    reply, detail = InsightFigures(), _DETAILS.get(grouping)
    rows = [[grouping.removesuffix("_version"), *([detail] if detail else []), *reply.fields]]
    for group in groups:
        label = group.label if grouping == Grouping.DAY else as_text(group.label)
        names = [label, as_text(group.detail)] if detail else [label]
        rows.append([*names, *reply.to_representation(group).values()])
    days = insights.days
    name = f"{insights.access.org}-by-{grouping}-{days.since}-{days.until}.csv"
    return HttpResponse(
        BYTE_ORDER_MARK + csv_lines(rows),
        content_type=CSV_TYPE,
        headers={"Content-Disposition": content_disposition_header(True, name) or ""},
    )
