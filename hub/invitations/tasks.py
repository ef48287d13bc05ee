"""Housekeeping for invitations."""

from celery import shared_task
from django.utils import timezone

from hub.invitations.models import Invitation


@shared_task
def forget_expired() -> None:
    Invitation.objects.filter(expires_at__lt=timezone.now()).delete()
