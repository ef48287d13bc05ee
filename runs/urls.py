from django.urls import include, path

from runs.artifacts import api as artifacts
from runs.daemons import api as daemons
from runs.dispatch import api as dispatch
from runs.history import api as history
from runs.mcp_server.api import mcp
from runs.oauth import api as oauth
from runs.reports import api as reports
from runs.reviews import api as reviews
from runs.steps import api as steps
from runs.waiting import api as waiting

urlpatterns = [
    path("orgs/<slug:org>/", include("runs.pages.urls")),
    path("", include("runs.connections.urls")),
    path("", include("runs.cortex.urls")),
    path("", include("runs.costs.urls")),
    path("", include("runs.insights.urls")),
    path("mcp", mcp),
    path("v1/daemons/get", daemons.get),
    path("v1/daemons/drain", daemons.drain),
    path("v1/daemons/resume", daemons.resume),
    path("v1/daemons/remove", daemons.remove),
    path("v1/daemons/register", daemons.register),
    path("v1/daemons/heartbeat", daemons.heartbeat),
    path("v1/daemons/deregister", daemons.deregister),
    path("v1/daemons/get_mcp_token", oauth.get_mcp_token),
    path("v1/sync/poll", waiting.poll, name="poll"),
    path("v1/runs/check", dispatch.check),
    path("v1/runs/enqueue", dispatch.enqueue),
    path("v1/runs/cancel", dispatch.cancel),
    path("v1/runs/resume", dispatch.resume),
    path("v1/runs/supply_inputs", dispatch.supply_inputs),
    path("v1/runs/get", history.get),
    path("v1/runs/get_by_id", history.get_by_id),
    path("v1/runs/get_status", history.get_status),
    path("v1/runs/get_steps", steps.get_steps),
    path("v1/runs/get_logs", history.get_logs),
    path("v1/runs/get_events", history.get_events),
    path("v1/runs/get_usage", history.get_usage),
    path("v1/runs/stream", waiting.stream, name="run_stream"),
    path("v1/runs/create", reports.create),
    path("v1/runs/update_status", reports.update_status),
    path("v1/runs/create_rdr", reports.create_rdr),
    path("v1/runs/report_activity", reports.report_activity),
    path("v1/runs/report_batch", reports.report_batch),
    path("v1/runs/append_logs", reports.append_logs),
    path("v1/runs/report_telemetry", reports.report_telemetry),
    path("v1/runs/complete", reports.complete),
    path("v1/artifacts/get", artifacts.get),
    path("v1/artifacts/get_by_id", artifacts.get_by_id),
    path("v1/artifacts/upload", artifacts.upload),
    path("v1/artifacts/download", artifacts.download, name="download_artifact"),
    path("v1/reviews/get", reviews.get),
    path("v1/reviews/get_by_id", reviews.get_by_id),
    path("v1/reviews/create", reviews.create),
    path("v1/reviews/verdict", reviews.verdict),
]
