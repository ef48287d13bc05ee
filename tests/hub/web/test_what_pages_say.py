from datetime import UTC, datetime, timedelta

import pytest
from django.core.management import call_command
from django.db.models import ForeignObjectRel
from django.urls import reverse
from django.utils.html import strip_tags

from hub.common.addresses import note_served_address
from hub.models import Membership, Org, Realm
from hub.orgs.dependants import WORDS
from hub.web.tags import moment
from tests.support.run_pages import words


def test_the_account_pages_keep_the_org_that_was_last_opened(cast):
    browser = cast.admin.join(cast.other_org, "member").browser
    for slug in ("globex", "acme", "globex"):
        browser.get(reverse("teams", args=[slug]))
        browser.get(reverse("members", args=["acme"]), headers={"HX-Request": "true"})
        for page in ("tokens", "account_email"):
            assert browser.get(reverse(page)).context["org"].slug == slug
        assert browser.get("/").url == reverse("agents", args=[slug])
    Membership.objects.filter(org=cast.other_org, user=cast.admin.user).delete()
    assert browser.get(reverse("tokens")).context["org"] == cast.org


@pytest.mark.parametrize(
    ("ahead", "said"),
    [
        (timedelta(days=90, seconds=-1), "on 2030-04-01 at 11:59 UTC"),
        (timedelta(hours=2, seconds=-1), "in 2 hours"),
        (timedelta(minutes=110), "in 1 hour, 50 minutes"),
        (timedelta(seconds=40), "in under a minute"),
        (timedelta(seconds=-40), "just now"),
    ],
)
def test_a_time_ahead_is_not_rounded_down(monkeypatch, ahead, said):
    now = datetime(2030, 1, 1, 12, tzinfo=UTC)
    monkeypatch.setattr("django.utils.timezone.now", lambda: now)
    assert strip_tags(moment(now + ahead)).replace("\xa0", " ") == said


def test_deleting_an_org_speaks_in_plain_words_of_every_table(cast):
    tables = {
        field.related_model._meta.label
        for model in (Org, Realm)
        for field in model._meta.get_fields(include_hidden=True)
        if isinstance(field, ForeignObjectRel)
        and not (field.many_to_many or field.related_model._meta.auto_created)
    }
    assert tables == set(WORDS)
    said = words(cast.owner.browser.get(reverse("delete_org", args=["acme"])))
    assert "1 entry in the audit log 4 members 1 realm" in said


def test_a_sign_in_link_leads_to_where_the_hub_was_served(cast, settings, tmp_path, capsys):
    settings.DATA_DIR, settings.HUB_URL = tmp_path, "http://127.0.0.1:8123"
    note_served_address()
    settings.HUB_URL = ""
    call_command("sign_in_link", "admin")
    assert capsys.readouterr().out.startswith("http://127.0.0.1:8123/")
