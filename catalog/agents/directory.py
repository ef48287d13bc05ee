"""The Agents tab: a searched page of agents, and a count beside every filter."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.db.models import Case, Count, Q, When

from catalog.agents.models import Agent
from catalog.agents.queries import agents_of, matching
from catalog.core.formats import FORMATS
from catalog.core.spec import AGENT_TYPES
from catalog.settings.queries import needing_setup
from catalog.teams.queries import current_needs, team_counts
from hub.common.paging import Page, paginate
from hub.orgs.models import Org, Realm


@dataclass(frozen=True)
class Option:
    value: str
    label: str
    condition: Q


@dataclass(frozen=True)
class Facet:
    """A group of filters of which at most one is chosen, under one parameter of the URL."""

    parameter: str
    title: str
    options: tuple[Option, ...]

    def chosen(self, filters: Mapping[str, str]) -> Option | None:
        return next((o for o in self.options if o.value == filters.get(self.parameter)), None)


@dataclass(frozen=True)
class Choice:
    option: Option
    count: int
    is_chosen: bool


@dataclass(frozen=True)
class Directory:
    page: Page[Agent]
    total: int
    facets: list[tuple[Facet, list[Choice]]]
    team_counts: Mapping[str, int]  # by key
    unready: list[str]  # the agents that teams use and that need setup

    @property
    def rows(self) -> list[tuple[Agent, int]]:
        return [(agent, self.team_counts.get(agent.key, 0)) for agent in self.page.items]


def browse(org: Org, realm: Realm, filters: Mapping[str, str]) -> Directory:
    """Whether an agent needs setup is judged in `realm`."""
    needs_setup = needing_setup(org, realm)
    in_use = Q(key__in=current_needs(org).values("name"))
    facets = _facets(needs_setup, in_use)
    found = agents_of(org).filter(matching(filters.get("q", "")))
    chosen = {f.parameter: option.condition for f in facets if (option := f.chosen(filters))}

    def narrowed(*, but: str = "") -> Q:
        return Q(*(condition for parameter, condition in chosen.items() if parameter != but))

    # An option's count is what choosing it would show, so it leaves its own facet's choice out.
    counts = found.aggregate(
        total=Count("id", filter=narrowed() or None),
        **{
            f"{facet.parameter}_{option.value}": Count(
                "id", filter=option.condition & narrowed(but=facet.parameter)
            )
            for facet in facets
            for option in facet.options
        },
    )
    own_first = Case(When(org=None, then=1), default=0)
    rows = found.filter(narrowed()).annotate(shelf=own_first).order_by("shelf", "key")
    rows = rows.annotate(needs_setup=Case(When(needs_setup, then=True), default=False))
    rows = rows.select_related("latest").defer("latest__manifest_json")
    page: Page[Agent] = paginate(
        rows.defer("search_text", "latest__search_text"), cursor=filters.get("cursor")
    )
    return Directory(
        page,
        counts["total"],
        [
            (
                facet,
                [
                    Choice(o, counts[f"{facet.parameter}_{o.value}"], o is facet.chosen(filters))
                    for o in facet.options
                ],
            )
            for facet in facets
        ],
        team_counts(org, [agent.key for agent in page.items]),
        list(agents_of(org).filter(in_use, needs_setup).values_list("name", flat=True)),
    )


def _facets(needs_setup: Q, in_use: Q) -> list[Facet]:
    origins = (Option("custom", "Custom", ~Q(org=None)), Option("builtin", "Built-in", Q(org=None)))
    return [
        Facet("setup", "Setup", (Option("needed", "Needs setup", needs_setup),)),
        Facet("use", "Teams", (Option("used", "In use", in_use),)),
        Facet("origin", "Origin", origins),
        Facet("type", "Type", tuple(Option(t, t, Q(agent_type=t)) for t in AGENT_TYPES)),
        Facet(
            "format",
            "Format",
            tuple(Option(f.name, f.label, Q(format=f.name)) for f in FORMATS.values()),
        ),
    ]
