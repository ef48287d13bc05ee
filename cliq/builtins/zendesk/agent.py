"""`zendesk`: reads, searches and answers support tickets."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import count

from cliq.builtins.connector import Connector, Entry, Json, Result
from cliq.builtins.html_text import to_html, to_markdown
from cliq.builtins.layout import facts, joined, records_table
from cliq.builtins.service import dig
from cliq.builtins.values import flag, words
from cliq.builtins.zendesk.api import Api, connect
from cliq.core.spec import CREDENTIALS_REFUSED
from cliq.core.wording import listing, quote, suggest, with_hint
from cliq.sdk import AgentError

_PAGE_SIZE = 100
_MOST_MATCHES = 1_000  # Zendesk answers 422 to a page beyond them
_STATUSES = ("new", "open", "pending", "hold", "solved", "closed")
_PEOPLE = ("requester", "assignee")
_FACTS = ("url", "status", "type", "priority", *_PEOPLE, "tags", "created", "updated")
_COLUMNS = ("id", "status", "priority", "requester", "updated", "subject")
_KIND = re.compile(r"(?<!\S)type:(\w+)")
_PLACEHOLDER = re.compile(r"\{(?=[{%])")


class Zendesk(Connector):
    readers = ("get_ticket", "get_comments", "search")
    writers = ("add_comment", "update_status")

    @cached_property
    def api(self) -> Api:
        return connect(self.ctx)

    def whoami(self) -> str:
        """Wrong credentials are answered with an anonymous user, who has no id."""
        user = self.api.get("api/v2/users/me")["user"]
        if user.get("id") and user.get("role") != "end-user":
            return f"Signed in as {user['name']}."
        fault = f"{user['name']} is no agent" if user.get("id") else "Zendesk refused the sign-in"
        settings = listing(self.api.credentials, "and")
        raise AgentError(CREDENTIALS_REFUSED, f"{fault}. Check the settings {settings}.")

    def get_ticket(self, entry: Entry) -> Result:
        ticket = self.api.get("api/v2/tickets/{}", _id(entry))["ticket"]
        (data,) = self._briefs([ticket])
        custom = {str(each["id"]): each["value"] for each in ticket.get("custom_fields") or ()}
        data["fields"] = {key: value for key, value in custom.items() if value is not None}
        data["description"] = ticket.get("description") or ""
        known = {key: data[key] for key in _FACTS}
        known |= {f"field {key}": value for key, value in data["fields"].items()}
        heading = f"# Ticket {data['id']}: {data['subject']}"
        return Result(joined(heading, facts(known), data["description"]), data)

    def get_comments(self, entry: Entry) -> Result:
        comments = entry.listed(self._comments(_id(entry)))
        names = self._names(comment.get("author_id") for comment in comments)
        data = [
            {
                "id": comment.get("id"),
                "author": names.get(comment.get("author_id")),
                "created": comment.get("created_at"),
                "public": comment.get("public", True),
                "body": to_markdown(comment.get("html_body") or "") or comment.get("body", ""),
                "attachments": [each["file_name"] for each in comment.get("attachments") or ()],
            }
            for comment in comments
        ]
        return Result(joined(*map(_comment_text, data)) or "No comments.", data)

    def search(self, entry: Entry) -> Result:
        kinds = set(_KIND.findall(entry.ref))
        if kinds - {"ticket"}:
            raise AgentError("bad_input", "It finds only tickets, so leave `type:` out of `ref`.")
        query = entry.ref if kinds else f"type:ticket {entry.ref}"
        tickets: dict[int, Json] = {}  # one that changes meanwhile can be on two pages
        for number in count(1):
            page = self.api.get("api/v2/search", query=query, page=number, per_page=_PAGE_SIZE)
            tickets |= {ticket["id"]: ticket for ticket in page["results"]}
            if not page.get("next_page") or number * _PAGE_SIZE >= _MOST_MATCHES:
                break
        entry.is_cut = page.get("count", 0) > _MOST_MATCHES
        data = self._briefs(entry.listed(tickets.values()))
        return Result(records_table(data, _COLUMNS, "No tickets match."), data)

    def add_comment(self, entry: Entry) -> Result:
        """Zendesk fills `{{ticket.…}}` with what a customer may not see, unless it is broken up."""
        html = _PLACEHOLDER.sub("{\N{ZERO WIDTH SPACE}", to_html(words(entry)))
        is_public = flag(entry, "public")
        data = self._update(entry, comment={"html_body": html, "public": is_public})
        what = "a public reply" if is_public else "an internal note"
        return Result(f"Added {what} to ticket {data['id']}.", data | {"public": is_public})

    def update_status(self, entry: Entry) -> Result:
        if (status := words(entry).strip().lower()) not in _STATUSES:
            message = with_hint(f"{quote(status)} is no status.", suggest(status, _STATUSES))
            raise AgentError("bad_input", message)
        data = self._update(entry, status=status)
        return Result(f"Ticket {data['id']} is now {data['status']}.", data)

    def _update(self, entry: Entry, **change: object) -> Json:
        reply = self.api.submit("PUT", "api/v2/tickets/{}", _id(entry), body={"ticket": change})
        ticket = {"id": int(_id(entry))}
        status = dig(reply, "ticket", "status") or change.get("status")
        return ticket | {"url": self._url(ticket), "status": status}

    def _url(self, ticket: Json) -> str:
        return f"{self.api.base_url}/agent/tickets/{ticket['id']}"

    def _comments(self, ticket_id: str) -> Iterator[Json]:
        """Zendesk pages by cursor if it is asked to, and a gateway may still page by number."""
        paging: Json = {"page[size]": _PAGE_SIZE}
        for number in count(2):
            page = self.api.get("api/v2/tickets/{}/comments", ticket_id, **paging)
            yield from page["comments"]
            if not page["comments"] or not (dig(page, "meta", "has_more") or page.get("next_page")):
                return
            cursor = dig(page, "meta", "after_cursor")
            paging = paging | {"page[after]": cursor} if cursor else {"page": number}

    def _briefs(self, tickets: list[Json]) -> list[Json]:
        names = self._names(ticket.get(f"{role}_id") for ticket in tickets for role in _PEOPLE)
        return [
            {
                "id": ticket["id"],
                "url": self._url(ticket),
                **{key: ticket.get(key) for key in ("subject", "status", "type", "priority")},
                **{role: names.get(ticket.get(f"{role}_id")) for role in _PEOPLE},
                "tags": ticket.get("tags") or [],
                "created": ticket.get("created_at"),
                "updated": ticket.get("updated_at"),
            }
            for ticket in tickets
        ]

    def _names(self, people: Iterable[int | None]) -> dict[int | None, str]:
        """By id. Zendesk's own automations have the id -1, and some roles may not list users."""
        ids = sorted({each for each in people if each and each > 0})
        names: dict[int | None, str] = {each: f"user {each}" for each in ids}
        try:
            for start in range(0, len(ids), _PAGE_SIZE):
                some = ",".join(map(str, ids[start : start + _PAGE_SIZE]))
                users = self.api.get("api/v2/users/show_many", ids=some)["users"]
                names |= {user["id"]: user["name"] for user in users}
        except AgentError as error:
            self.ctx.log.warn(f"People are shown by their ids. {error}")
        return names


def _id(entry: Entry) -> str:
    if not re.fullmatch("#?[0-9]+", entry.ref):
        raise AgentError("bad_input", f"A ticket's id is a number, not {quote(entry.ref)}.")
    return entry.ref.removeprefix("#")


def _comment_text(comment: Json) -> str:
    note = "" if comment["public"] else " (internal)"
    heading = f"## {comment['author'] or 'Zendesk'}, {comment['created']}{note}"
    return joined(heading, comment["body"], facts(comment, ["attachments"]))


if __name__ == "__main__":
    Zendesk().start()
