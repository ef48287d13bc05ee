from django.urls import path

from catalog.blueprints import api, views

urlpatterns = [
    path("orgs/<slug:org>/agents/-/install/", views.install, name="install_blueprints"),
    path("orgs/<slug:org>/agents/<str:name>/update/", views.update, name="update_blueprint"),
    path("v1/agent-blueprints/validate", api.validate),
    path("v1/agent-blueprints/install", api.install),
    path("v1/agent-blueprints/<str:id>/update", api.update),
    path("v1/agent-blueprints/<str:id>", api.uninstall),
]
