"""CLIO blueprints on the agents path, and a stand-in model for their experts."""

from cliq.core.formats import clio
from tests.support.formats import page
from tests.support.model_apis import KEY, Say, chat, streamed
from tests.support.stand_in import StandIn


class Experts(StandIn):
    """A model with a script for each expert, which it knows by the start of its prompt."""

    def __init__(self):
        super().__init__(self._answer)
        self.scripts = {}
        self.settings = {"provider": "openai", "model": "small", "api_key": KEY}
        self.settings["base_url"] = f"{self.url}/v1"

    def _answer(self, request):
        prompt = request.json["messages"][0]["content"]
        say = next(s for start, s in self.scripts.items() if prompt.startswith(start)).pop(0)
        say = say() if callable(say) else say
        return streamed(chat(say)) if isinstance(say, Say) else say

    def asked(self, start):
        bodies = (request.json for request in self.requests)
        return [body for body in bodies if body["messages"][0]["content"].startswith(start)]

    def tools(self, start):
        return [each["function"]["name"] for each in self.asked(start)[0].get("tools", ())]

    def results(self, start):
        return [m["content"] for m in self.asked(start)[-1]["messages"] if m["role"] == "tool"]


def install(rig, files, newline="\n"):
    """As the agent `crew`. Gives its manifest."""
    folder = rig.agents.folder / "agents" / "crew"
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, newline=newline)
    [found] = clio.FORMAT.gather(folder)
    return found.source


def child(name, parent="boss", **meta):
    return {f"experts/{name}.md": page(f"Be {name}.", id=name, parent=parent, **meta)}


def ask(*names):
    return Say(calls=[(name, {"question": f"Over to {name}"}) for name in names])
