from django.urls import path

from runs.repository import api

urlpatterns = [path("v1/orgs/apply", api.apply), path("v1/orgs/export", api.export)]
