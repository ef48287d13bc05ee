"""Every route of the site."""

from django.urls import include, path

from hub.web import errors

urlpatterns = [  # tried in order, so the busiest come first
    path("", include("catalog.agents.urls")),
    path("", include("runs.urls")),
    path("", include("hub.ops.urls")),
    path("", include("hub.accounts.urls")),
    path("", include("hub.sessions.urls")),
    path("", include("hub.orgs.urls")),
    path("", include("hub.members.urls")),
    path("", include("hub.invitations.urls")),
    path("", include("hub.tokens.urls")),
    path("", include("hub.logins.urls")),
    path("", include("hub.audit.urls")),
    path("", include("hub.webhooks.urls")),
    path("", include("hub.client.urls")),
    path("", include("catalog.approvals.urls")),
    path("", include("catalog.blueprints.urls")),
    path("", include("catalog.mcp.urls")),
    path("", include("catalog.settings.urls")),
    path("", include("catalog.oauth.urls")),
    path("", include("catalog.secrets.urls")),
    path("", include("catalog.sharing.urls")),
    path("", include("catalog.teams.urls")),
    path("", include("runs.imports.urls")),
    path("", include("runs.repository.urls")),
    path("", include("runs.triggers.urls")),
    path("accounts/", include("allauth.urls")),
]

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = errors.server_error
