from django.urls import include, path

from runs.pages import (
    daemons,
    detail,
    listing,
    logs,
    maps,
    outputs,
    reviews,
    starting,
    steering,
    timeline,
)

_run_pages = [
    path("", detail.run_page, name="run"),
    path("timeline/", timeline.timeline, name="run_timeline"),
    path("items/", maps.whole_map, name="run_items"),
    path("log/", logs.lines, name="run_log"),
    path("log/download/", logs.download, name="download_log"),
    path("outputs/<uuid:artifact_id>/", outputs.output, name="run_output"),
    path("again/", starting.again, name="run_again"),
    path("cancel/", steering.cancel, name="cancel_run"),
    path("resume/", steering.resume, name="resume_run"),
    path("budget/", steering.raise_budget, name="raise_budget"),
    path("inputs/", steering.supply_inputs, name="supply_inputs"),
    path("reviews/<uuid:review_id>/changes/", reviews.changes, name="review_changes"),
    path("reviews/<uuid:review_id>/", reviews.decide, name="decide_review"),
]

urlpatterns = [
    path("runs/", listing.runs, name="runs"),
    path("runs/-/readiness/", starting.readiness, name="team_readiness"),
    path("runs/-/new/", starting.new, name="new_run"),
    path("runs/<uuid:run_id>/", include(_run_pages)),
    path("daemons/", daemons.daemons, name="daemons"),
    path("daemons/<uuid:daemon_id>/", daemons.daemon, name="daemon"),
    path("daemons/<uuid:daemon_id>/drain/", daemons.drain, name="drain_daemon"),
    path("daemons/<uuid:daemon_id>/resume/", daemons.resume, name="resume_daemon"),
    path("daemons/<uuid:daemon_id>/remove/", daemons.remove, name="remove_daemon"),
]
