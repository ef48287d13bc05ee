"""What `cliq member` does to those who are in the org."""

from typing import Any

from cliq.cli.member.finding import Member, members_of, pick
from cliq.cli.remote import Remote
from cliq.cli.token import showing as tokens
from cliq.cli.token.finding import Token
from cliq.core.errors import CliqError
from cliq.core.wording import listing
from cliq.terminal import output
from cliq.terminal.confirming import confirm

_HEADERS = ("USERNAME", "ROLE", "EMAIL", "JOINED", "NAME")
_REVOKE_BY_HAND = "Revoke each with `cliq token revoke`."


class Members:
    def __init__(self, org_slug: str | None, *, as_json: bool) -> None:
        self._remote, self._as_json = Remote.connect(org_slug), as_json
        self._org = self._remote.org.slug

    def show(self, words: str | None, role: str | None, *, without_second_factor: bool) -> None:
        members = members_of(self._remote, query=words, role=role)
        if without_second_factor:
            lacking = {member["user_id"] for member in self._without_second_factor()}
            members = [member for member in members if member["user_id"] in lacking]
        if self._as_json:
            output.show_json(members)
        elif members:
            output.show_table(map(_row, members), _HEADERS)
        else:
            output.say("No member matches.")

    def change_role(self, person: str, role: str, *, revoke_tokens: bool, yes: bool) -> None:
        member = self._find(person)
        name = member["username"]
        if revoke_tokens:
            confirm(f"give {name} the {role} role and revoke the tokens that they made", yes=yes)
        reply = self._remote.call(
            "members/update", user_id=member["user_id"], role=role, revoke_tokens=revoke_tokens
        )
        output.show_result(reply, f"{name} now has the {role} role.", as_json=self._as_json)
        _tell_of_tokens(reply, name, were_to_go=revoke_tokens)

    def remove(self, person: str, *, revoke_tokens: bool, yes: bool) -> None:
        member = self._find(person)
        name, also = member["username"], " and revoke the tokens that they made" * revoke_tokens
        confirm(f"remove {name} from {self._org}{also}", yes=yes)
        reply = self._remote.call(
            "members/remove", user_id=member["user_id"], revoke_tokens=revoke_tokens
        )
        output.show_result(reply, f"Removed {name} from {self._org}.", as_json=self._as_json)
        _tell_of_tokens(reply, name, were_to_go=revoke_tokens)

    def leave(self, *, revoke_tokens: bool, yes: bool) -> None:
        also = " and revoke the tokens that you made" * revoke_tokens
        confirm(f"take you out of {self._org}{also}", yes=yes)
        reply = self._remote.call("members/leave", revoke_tokens=revoke_tokens)
        output.show_result(reply, f"You have left {self._org}.", as_json=self._as_json)
        _tell_of_tokens(reply, "you", were_to_go=revoke_tokens)

    def show_tokens(self, person: str) -> None:
        member = self._find(person)
        made = self._tokens_of(member)
        if self._as_json:
            output.show_json(made)
        elif made:
            tokens.show_table(self._remote.hub, made)
        else:
            output.say(f"No working token of {self._org} was made by {member['username']}.")

    def revoke_tokens(self, person: str, *, yes: bool) -> None:
        member = self._find(person)
        name, made = member["username"], self._tokens_of(member)
        if made:
            confirm(f"revoke {_names(made)}", yes=yes)
        reply = self._remote.call(
            "members/revoke_tokens",
            user_id=member["user_id"],
            token_ids=[token["id"] for token in made],
        )
        output.show_result(
            reply,
            f"Revoked {reply['revoked']} of the tokens that {name} made.",
            as_json=self._as_json,
        )
        _tell_of_tokens(reply, name, were_to_go=True)

    def require_second_factor(self, *, required: bool, yes: bool) -> None:
        if required and (lacking := self._without_second_factor()):
            names = listing((member["username"] for member in lacking), "and")
            confirm(f"shut out {names} until they add a second factor", yes=yes)
        reply = self._remote.call("orgs/require_second_factor", required=required)
        when = "now" if required else "no longer"
        output.show_result(
            reply, f"{self._org} {when} requires a second factor.", as_json=self._as_json
        )

    def _find(self, person: str) -> Member:
        return pick(person, members_of(self._remote), self._remote)

    def _tokens_of(self, member: Member) -> list[Token]:
        return list(self._remote.call("members/get_tokens", user_id=member["user_id"])["tokens"])

    def _without_second_factor(self) -> list[Member]:
        return self._remote.every("members/get_without_second_factor")


def _tell_of_tokens(reply: dict[str, Any], maker: str, *, were_to_go: bool) -> None:
    """A script that asked for them to go must not take it for granted that they went."""
    if "tokens" not in reply:
        if were_to_go:
            raise CliqError("This Hub is too old to revoke the tokens too.", _REVOKE_BY_HAND)
    elif left := reply["tokens"]:
        message = f"These tokens, which {maker} made, still work: {_names(left)}."
        if were_to_go:
            raise CliqError(message, "You may not revoke them. Ask an owner.")
        output.warn(f"{message} If they should not: `cliq token revoke`.")


def _names(made: list[Token]) -> str:
    return listing((token["name"] for token in made), "and")


def _row(member: Member) -> list[str]:
    joined = output.moment(member["joined_at"])
    return [member["username"], member["role"], member["email"], joined, member["display_name"]]
