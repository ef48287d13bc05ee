from django.urls import path
from django.views.generic import TemplateView

from hub.ops import api

urlpatterns = [
    path("docs/api/", TemplateView.as_view(template_name="ops/api_docs.html"), name="api_docs"),
    path("v1/health", api.health),
    path("v1/openapi.json", api.openapi, name="openapi"),
]
