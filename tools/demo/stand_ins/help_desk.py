"""As much of Zendesk's API as the example team uses, with a few tickets."""

from collections import defaultdict

from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

# The customer, the subject and the description.
TICKETS = {
    101: ("Corner Café", "Garbled names in my export", "Excel shows CafÃ© when I open an export."),
    102: ("The Crêperie", "Accents are broken", "Since Monday, each export mangles our accents."),
    103: ("City Library", "I cannot get in", "Every sign-in link says that it has expired."),
    104: ("Night Bakery", "Woken at 3 am", "My reminder for 9:00 came in the middle of the night."),
}


class HelpDesk:
    def __init__(self) -> None:
        self.replies: dict[int, list[str]] = defaultdict(list)
        self.routes = [
            Route("/api/v2/users/me", self._me),
            Route("/api/v2/users/show_many", self._customers),
            Route("/api/v2/tickets/{id:int}", self._ticket, methods=["GET", "PUT"]),
            Route("/agent/tickets/{id:int}", self._page),
        ]

    async def _me(self, request: Request) -> Response:
        return JSONResponse({"user": {"id": 1, "name": "Stand-in help desk", "role": "agent"}})

    async def _customers(self, request: Request) -> Response:
        return JSONResponse({"users": [{"id": id, "name": t[0]} for id, t in TICKETS.items()]})

    async def _ticket(self, request: Request) -> Response:
        if (id := request.path_params["id"]) not in TICKETS:
            return JSONResponse({"error": "RecordNotFound", "description": "Not found"}, 404)
        if request.method == "PUT" and (comment := (await request.json())["ticket"].get("comment")):
            self.replies[id].append(comment["html_body"])
        _, subject, description = TICKETS[id]
        ticket = {"id": id, "requester_id": id, "subject": subject, "description": description}
        return JSONResponse({"ticket": ticket | {"status": "open"}})

    async def _page(self, request: Request) -> Response:
        id = request.path_params["id"]
        parts = ["A stand-in help desk", *TICKETS.get(id, ["No such ticket"]), *self.replies[id]]
        return PlainTextResponse("\n\n".join(parts))
