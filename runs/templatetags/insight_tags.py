"""The filters of the Insights tab."""

from django import template

from runs.insights import wording

register = template.Library()
register.filter("brief", wording.brief)
register.filter("brief_time", wording.time)
register.filter("brief_wait", wording.wait)
register.filter("percent", wording.percent)
register.filter("summed_cost", wording.cost)
register.filter("days", wording.days)
