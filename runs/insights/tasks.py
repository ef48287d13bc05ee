"""The periodic job, which leaves a reader of Insights little to catch up on."""

from celery import shared_task

from runs.insights import tallying


@shared_task
def tally_runs() -> None:
    tallying.catch_up_everywhere()
