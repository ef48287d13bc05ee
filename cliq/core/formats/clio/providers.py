"""The models that experts name, and the settings that fill in the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from cliq.core.formats.clio.experts import Expert
from cliq.core.spec import WEB_ADDRESS, Obstacle, Setting
from cliq.core.wording import listing, quote

PROVIDERS = ("anthropic", "openai", "gemini")
# These speak Chat Completions, at an address that the blueprint must give.
_GATEWAYS = ("lm_studio", "ollama", "llama_cpp", "vllm", "openrouter", "nvidia_nim")


@dataclass(frozen=True)
class Choice:
    """What a blueprint says of an expert's model. Each part is empty if it is left open."""

    provider: str
    model: str
    address: str

    @classmethod
    def of(cls, expert: Expert) -> Self:
        provider, address = expert.options["provider"].lower(), expert.options["api_base"]
        is_gateway = address and provider in _GATEWAYS
        return cls("openai" if is_gateway else provider, expert.options["model"], address)

    @property
    def maker(self) -> str:
        """The provider that it names, if it names no address of its own."""
        return "" if self.address or self.provider not in PROVIDERS else self.provider


def key_setting(provider: str) -> str:
    return f"{provider}_api_key"


def settings_for(experts: Sequence[Expert]) -> Iterator[Setting]:
    """`provider` has no default, or a new version of a blueprint could redirect the key."""
    choices = list(map(Choice.of, experts))
    makers = sorted({each.maker for each in choices} - {""})
    needs_key = any(not each.address for each in choices)
    is_settled = len(named := {each.provider for each in choices}) == 1 and "" not in named
    yield Setting(
        "provider",
        required=needs_key or not all(each.provider for each in choices),
        description="Whose API the key and the address are for. Experts that name none use it",
        choices=tuple(_without_model(choices)) or PROVIDERS,
        required_unless=("base_url",) if is_settled else (),
    )
    needs_model = not all(each.model for each in choices)
    yield Setting("model", needs_model, "The model of experts that name none")
    about = "A gateway or local server. With the provider openai, it speaks Chat Completions"
    yield Setting("base_url", False, about, type="url")
    about = "The provider's key. With a base_url, it is optional and is sent only there"
    yield Setting("api_key", needs_key, about, secret=True, required_unless=("base_url",))
    for maker in makers:
        for other in (each for each in PROVIDERS if each != maker):
            about = f"The key for the experts that name the provider {maker}"
            yield Setting(key_setting(maker), True, about, when={"provider": other}, secret=True)


def obstacles_in(experts: Sequence[Expert]) -> Iterator[Obstacle]:
    choices = list(map(Choice.of, experts))
    for expert, choice in zip(experts, choices, strict=True):
        who = f"The expert {quote(expert.id)}"
        if choice.provider and choice.provider not in PROVIDERS:
            message = f"{who} names the provider {quote(choice.provider)}, which Cliq lacks."
            hint = f"Use {listing(PROVIDERS)}. For Chat Completions, use `openai` with `api_base`."
            yield Obstacle("provider_unsupported", message, hint)
        if choice.address and not WEB_ADDRESS.fullmatch(choice.address):
            message = f"{who} has an `api_base` that is no http or https address."
            yield Obstacle("provider_unsupported", message, "Correct it, or remove it.")
    if len(open_ended := _without_model(choices)) > 1:
        message = f"Experts name the providers {listing(open_ended, 'and')}, but no model."
        yield Obstacle("model_missing", message, "Give each of them a `model`.")


def _without_model(choices: Sequence[Choice]) -> list[str]:
    """The makers to whom the setting `model` would go, so that it must be one of theirs."""
    return sorted({each.maker for each in choices if not each.model} - {""})
