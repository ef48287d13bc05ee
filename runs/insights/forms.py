"""The filters of the Insights tab."""

from django import forms

from cliq.core.insights import Grouping
from cliq.protocol.fields import MAX_NAME_LENGTH
from hub.access.actors import Access
from hub.orgs.queries import get_realm
from hub.web.forms import refusals_on
from runs.insights.periods import Days
from runs.insights.queries import Insights


class Filters(forms.Form):
    since = forms.DateField(label="From", required=False)
    until = forms.DateField(label="To", required=False)
    realm = forms.SlugField(required=False)
    by = forms.ChoiceField(required=False, choices=[(each.value, each) for each in Grouping])
    key = forms.CharField(required=False, max_length=MAX_NAME_LENGTH)

    def read(self, access: Access) -> Insights | None:
        if self.is_valid():
            given = self.cleaned_data
            realm = get_realm(access, slug=given["realm"]) if given["realm"] else None
            with refusals_on(self):
                days = Days.between(given["since"], given["until"])
                by = Grouping(given["by"] or Grouping.TEAM)
                return Insights.read(access, days, by, realm=realm, key=given["key"])
        return None
