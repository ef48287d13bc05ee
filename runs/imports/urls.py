from django.urls import path

from runs.imports import api

urlpatterns = [path("v1/runs/import", api.import_runs)]
