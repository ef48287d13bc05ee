from django.urls import include, path

from catalog.settings import api, comparison_api, paste_views, views

_agent_pages = [
    path("settings/", views.settings, name="agent_settings"),
    path("settings/realms/", views.all_realms, name="settings_in_all_realms"),
    path("mcp/", views.mcp, name="agent_mcp"),
    path("mcp/change/", views.change_mcp, name="change_mcp"),
    path("mcp/add/", paste_views.add_mcp_servers, name="add_mcp_servers"),
]

urlpatterns = [
    path("orgs/<slug:org>/agents/<str:name>/", include(_agent_pages)),
    path("v1/agents/get_settings", api.get_settings),
    path("v1/agents/update_settings", api.update_settings),
    path("v1/agents/compare_settings", comparison_api.compare_settings),
    path("", include("catalog.settings.history.urls")),
    path("v1/agents/enable_mcp_preset", api.enable_mcp_preset),
    path("v1/agents/add_mcp_servers", api.add_mcp_servers),
    path("v1/agents/disable_mcp_server", api.disable_mcp_server),
    path("v1/agents/allow_mcp_tools", api.allow_mcp_tools),
]
