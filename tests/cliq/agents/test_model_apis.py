"""claude-api, openai-api and gemini-api, against a stand-in that their makers' SDKs vouch for."""

import json
from collections.abc import Iterator
from types import SimpleNamespace

import pytest
from pydantic import TypeAdapter

from cliq.builtins.claude_api.agent import ClaudeApi
from cliq.builtins.gemini_api.agent import GeminiApi
from cliq.builtins.model_api import endpoint
from cliq.builtins.openai_api.agent import OpenAiApi
from cliq.core.builtins import builtin_manifests
from cliq.core.spec import CREDENTIALS_REFUSED
from cliq.engine.invocation import Output, Verdict
from cliq.sdk import AgentError
from tests.support import model_apis
from tests.support.model_apis import KEY, MODEL, USED, Model, Say, refusal, streamed
from tests.support.stand_in import Reply

AGENTS = {"messages": ClaudeApi, "chat": OpenAiApi, "responses": OpenAiApi, "gemini": GeminiApi}
SCHEMA = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
WRITE = ("write_file", {"path": "out/ü.md", "content": "new"})
READ = ("read_file", {"path": "in.md"})

each_wire = pytest.mark.parametrize("wire", AGENTS)


@pytest.fixture
def model():
    with Model() as model:
        yield model


@pytest.fixture
def agent(model, tmp_path, monkeypatch):
    """Calls an agent in this process, which is quicker and shows how long it would wait."""
    seen = SimpleNamespace(waits=[], usage=[], logged=[], asked_after=[])
    monkeypatch.setattr(endpoint, "sleep", seen.waits.append)

    def log(message, data=None):
        seen.logged.append(message)

    def call(wire, *script, inputs=(), **given):
        model.script[:], agent = script, AGENTS[wire]()
        address = given.pop("base_url", model.url) + "/v1" * isinstance(agent, OpenAiApi)
        if wire == "responses":
            agent.address = address
        usual = {
            "settings": {} if wire == "responses" else {"base_url": address},
            "phase_inputs": dict(inputs),
            "phase_type": "standard",
            "prompt": "Count.",
            "model": "small",
            "api_key": KEY,
            "workspace": str(tmp_path),
            "cliq_home": str(tmp_path / "home"),
            "log": SimpleNamespace(info=log, warn=log),
            "report_usage": seen.usage.append,
            "wait_for_budget": lambda: seen.asked_after.append(len(seen.usage)),
            **dict.fromkeys(["is_test", "mcp_servers", "output_schema"]),
        }
        ctx = SimpleNamespace(**usual | given)
        try:
            return agent.on_test(ctx) if ctx.is_test else agent.on_invoke(ctx)
        except AgentError as error:
            return error.code, str(error)

    seen.call = call
    return seen


def whole(value):
    """pydantic checks an iterable only as it is read."""
    if isinstance(value, dict):
        return {key: whole(item) for key, item in value.items()}
    return [whole(item) for item in value] if isinstance(value, list | Iterator) else value


def by_anthropic(model, request):
    import anthropic

    types, client = anthropic.types, anthropic.Anthropic(api_key=KEY, base_url=model.url)
    for event in model_apis.messages(model.script[0]):
        TypeAdapter(types.RawMessageStreamEvent).validate_python(event)
    assert request["tools"] == whole(
        TypeAdapter(list[types.ToolParam]).validate_python(request["tools"])
    )
    blocks = types.TextBlockParam | types.ToolUseBlockParam | types.ToolResultBlockParam
    sent = [block for message in request["messages"] for block in message["content"]]
    assert whole(TypeAdapter(list[blocks]).validate_python(sent)) == sent
    del request["stream"]
    with client.messages.stream(**request) as stream:
        reply = stream.get_final_message()
    text, *calls = reply.content
    tokens = reply.usage.input_tokens + reply.usage.cache_read_input_tokens
    return text.text, [(call.name, call.input) for call in calls], tokens


def by_openai_chat(model, request):
    import openai
    from openai.lib.streaming.chat import ChatCompletionStreamState
    from openai.types import chat

    checker = TypeAdapter(chat.completion_create_params.CompletionCreateParamsStreaming)
    assert whole(checker.validate_python(request)) == request
    state = ChatCompletionStreamState()
    client = openai.OpenAI(api_key=KEY, base_url=f"{model.url}/v1")
    for chunk in client.chat.completions.create(**request):
        state.handle_chunk(chat.ChatCompletionChunk.model_validate(chunk.to_dict()))
    reply = state.get_final_completion()
    said = reply.choices[0].message
    calls = [(each.function.name, json.loads(each.function.arguments)) for each in said.tool_calls]
    return said.content, calls, reply.usage.prompt_tokens


def by_openai_responses(model, request):
    import openai
    from openai.types import responses

    items = (
        responses.EasyInputMessageParam
        | responses.ResponseFunctionToolCallParam
        | responses.response_input_param.FunctionCallOutput
    )
    sent = [item for item in request["input"] if item.get("role") != "assistant"]
    assert whole(TypeAdapter(list[items]).validate_python(sent)) == sent
    assert request["store"] is False
    client = openai.OpenAI(api_key=KEY, base_url=f"{model.url}/v1")
    text, calls = "", []
    for event in client.responses.create(**request):
        type(event).model_validate(event.to_dict())
        if isinstance(event, responses.ResponseTextDeltaEvent):
            text += event.delta
        elif isinstance(event, responses.ResponseOutputItemAddedEvent):
            calls.append([event.item.name, ""])
        elif isinstance(event, responses.ResponseFunctionCallArgumentsDeltaEvent):
            calls[-1][1] += event.delta
    calls = [(name, json.loads(arguments)) for name, arguments in calls]
    return text, calls, event.response.usage.input_tokens


def by_google(model, request):
    from google import genai
    from google.genai import types

    contents = [types.Content.model_validate_json(json.dumps(each)) for each in request["contents"]]
    calls = [part for part in contents[1].parts if part.function_call]
    assert [part.thought_signature for part in calls] == [b"sign", b"sign"]
    config = {"tools": [types.Tool.model_validate(tool) for tool in request["tools"]]}
    for event in model_apis.gemini(model.script[0]):
        types.GenerateContentResponse.model_validate_json(json.dumps(event))
    options = {"base_url": model.url, "api_version": "v1beta"}
    with genai.Client(api_key=KEY, http_options=options) as client:
        ask = client.models.generate_content_stream
        chunks = list(ask(model="small", contents=contents, config=config))
    parts = [part for chunk in chunks for part in chunk.parts]
    calls = [(call.name, call.args) for part in parts if (call := part.function_call)]
    tokens = chunks[-1].usage_metadata.prompt_token_count
    return "".join(part.text or "" for part in parts), calls, tokens


@pytest.mark.parametrize(
    ("wire", "by_maker"),
    list(zip(AGENTS, [by_anthropic, by_openai_chat, by_openai_responses, by_google], strict=True)),
)
def test_a_conversation_with_tools_is_one_that_the_makers_sdk_could_have_had(
    agent, model, tmp_path, wire, by_maker
):
    (tmp_path / "in.md").write_text("the old text")
    first = Say("Let me look.", [READ, WRITE])

    answer = agent.call(wire, first, Say("One\u2028two."), inputs={"needs_filesystem": True})

    assert answer == "One\u2028two."
    assert (tmp_path / "out" / "ü.md").read_text() == "new"
    ours = model.requests[-1]
    assert b"the old text" in ours.body
    assert [{key: n for key, n in each.items() if n} for each in agent.usage] == [
        {"model": MODEL, **USED}
    ] * 2
    model.script[:] = [first]
    assert by_maker(model, ours.json) == (first.text, first.calls, 100)
    assert model.requests[-1].target == ours.target


def test_each_default_model_is_one_that_its_makers_sdk_lists():
    from anthropic.types import Model
    from openai.types import ChatModel

    for name, listed in (("claude-api", Model), ("openai-api", ChatModel)):
        assert repr(builtin_manifests()[name].spec.inputs["model"].default) in str(listed)


@each_wire
def test_a_reply_that_is_not_whole_fails_and_its_tools_do_not_run(agent, tmp_path, wire):
    codes = {"long": "reply_cut_off", "dropped": "reply_cut_off", "refused": "reply_refused"}
    for ending, code in codes.items():
        say = Say("VERDICT: PASS", [WRITE], ending)
        assert agent.call(wire, say, inputs={"needs_filesystem": True})[0] == code
    assert not (tmp_path / "out").exists()
    assert agent.usage[0]["tokens_out"] == agent.usage[-1]["tokens_out"] == 7
    assert agent.call(wire, Say())[0] == "empty_reply"


@each_wire
def test_a_connection_test_names_the_setting_to_mend(agent, model, wire):
    def tried(**given):
        return agent.call(wire, Say("O", ending="long"), is_test=True, **given)

    assert tried() == f"Signed in to {model.url[7:]}, and `{MODEL}` answered."
    for given, code, setting in [
        ({"api_key": "sk-wrong"}, CREDENTIALS_REFUSED, "`api_key`"),
        ({"api_key": "sk-“wrong”"}, CREDENTIALS_REFUSED, "`api_key`"),
        ({"model": "huge"}, "unknown_model", "`model`"),
        ({"base_url": "localhost:11434"}, "bad_setting", "`base_url`"),
    ]:
        failure = tried(**given)
        assert (failure[0], setting in failure[1]) == (code, True), failure
    for trouble in [
        Reply(404, b"404 page not found"),
        Reply(200, b"<html>", {"Content-Type": "text/html"}),
        Reply(307, headers={"Location": f"{model.url}/elsewhere"}),
        Reply(None),
        streamed(["[1]"]),
    ]:
        model.troubles[:] = [trouble]
        assert "`base_url`" in tried()[1]
    assert agent.waits == []
    assert "/elsewhere" not in [request.path for request in model.requests]


def test_a_busy_service_is_waited_for_as_it_asks(agent, model):
    google = [{"@type": f"{model_apis.GOOGLE_TYPES}RetryInfo", "retryDelay": "37s"}]
    midway = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
    model.troubles += [
        streamed([*model_apis.messages(Say("Half", ending="dropped")), midway]),
        refusal(429, "Slow down.", {"Retry-After": "90"}),
        refusal(529, "Overloaded", {"Retry-After-Ms": "1500"}, type="overloaded_error"),
        refusal(429, "Quota", details=google),
    ]
    assert agent.call("messages", Say("Whole")) == "Whole"
    assert 1 <= agent.waits[0] <= 1.25
    assert agent.waits[1:] == [90, 1.5, 37]


@pytest.mark.parametrize(
    ("trouble", "tries", "code", "words"),
    [
        (refusal(429, "Slow down."), 8, "rate_limited", "Slow down."),
        (refusal(429, "Tomorrow.", {"Retry-After": "86400"}), 1, "rate_limited", "86,400 s"),
        (refusal(429, "No credit.", code="insufficient_quota"), 1, "request_failed", "`api_key`"),
        (refusal(400, "Long.", code="context_length_exceeded"), 1, "prompt_too_long", "less"),
        (Reply(500, b"It broke"), 3, "request_failed", "HTTP 500: It broke."),
        (Reply(None), 2, "request_failed", "`base_url`"),
    ],
)
def test_it_gives_up_when_waiting_cannot_help(agent, model, trouble, tries, code, words):
    model.troubles += [trouble] * 10
    failure = agent.call("chat")
    assert (failure[0], words in failure[1], len(model.requests)) == (code, True, tries)


def test_max_turns_counts_replies_and_bad_numbers_are_named(agent, model, tmp_path):
    inputs = {"needs_filesystem": True, "max_turns": 2}
    script = Say(calls=[("nothing", {})]), Say(calls=[WRITE])
    assert agent.call("chat", *script, inputs=inputs)[0] == "max_turns"
    assert b"There is no tool" in model.requests[1].body
    assert (len(model.requests), (tmp_path / "out").exists()) == (2, False)
    assert "without a last message" in agent.call("chat", script[1], Say(), inputs=inputs)
    for name, value in (("max_turns", 0), ("temperature", "warm"), ("max_tokens", "inf")):
        assert f"`{name}` must be a number" in agent.call("chat", inputs={name: value})[1]


@each_wire
def test_the_output_schema_is_sent_and_an_answer_that_misses_it_is_asked_again(agent, model, wire):
    script = Say("Three."), Say('{"n": "3"}'), Say('{"n": 3}')
    assert agent.call(wire, *script, output_schema=SCHEMA) == '{"n": 3}'
    assert json.dumps(SCHEMA) in json.dumps(model.requests[0].json)
    assert b"is not of type 'integer'" in model.requests[2].body


def test_an_option_that_the_model_rejects_is_left_out(agent, model):
    model.troubles += [refusal(400, "`temperature` is deprecated."), refusal(400, "Bad schema.")]
    script, inputs = [Say("No.")] * 3, {"temperature": 0}
    assert agent.call("messages", *script, inputs=inputs, output_schema=SCHEMA) == "No."
    sent = [request.json.keys() & {"temperature", "output_config"} for request in model.requests]
    assert sent == [{"temperature", "output_config"}, {"output_config"}, set(), set(), set()]
    assert "Going on without `temperature`." in agent.logged[0]


@pytest.mark.parametrize("name", ["claude-api", "openai-api", "gemini-api"])
def test_a_local_server_gets_no_key_from_the_machine(bench, model, monkeypatch, name):
    for variable in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY"):
        monkeypatch.setenv(variable, KEY)
    model.key, model.script = None, [Say('{"n": 3}')]
    settings = {"base_url": model.url + "/v1/" * (name == "openai-api"), "model": "small"}

    outcome = bench.outcome(name, fields={"role": "Hi", "output": SCHEMA}, hub_settings=settings)

    assert outcome.result == Output('{"n": 3}')
    assert +outcome.usage.by_model[MODEL] == USED
    [request] = model.requests
    assert not any("key" in name.lower() for name in request.headers)
    assert json.dumps(SCHEMA) in json.dumps(request.json)


def test_a_gate_only_reads_and_its_words_reach_the_log_in_lines_without_secrets(bench, model):
    model.script = [Say(f"The key is {KEY}.\nHm.", [WRITE]), Say("Too short.\nVERDICT: ROUTE make")]

    result = bench.run(
        "claude-api",
        is_gate=True,
        route_targets=["make"],
        fields={"role": "Judge", "model": "small"},
        hub_settings={"base_url": model.url, "api_key": KEY, "needs_filesystem": "True"},
    )

    assert result == Verdict("ROUTE", "Too short.", "make")
    offered = [tool["name"] for tool in model.requests[0].json["tools"]]
    assert offered == ["read_file", "list_files", "search_files"]
    assert not (bench.workspace / "out").exists()
    assert bench.logged.startswith("The key is ••••.\nHm.\n[info] Calls write_file {")


def test_the_machines_proxy_is_used(agent, model, monkeypatch):
    with Model() as proxy:
        proxy.answer = lambda request: streamed(model_apis.chat(Say("By proxy.")))
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.delenv("NO_PROXY", raising=False)
        assert agent.call("chat") == "By proxy."
    assert (proxy.requests[0].target, model.requests) == (f"{model.url}/v1/chat/completions", [])


def test_a_released_pin_reaches_a_model_behind_a_private_authority(bench, tmp_path, monkeypatch):
    with Model().use_tls(tmp_path / "ca.crt") as model:
        settings = {"api_key": KEY, "base_url": model.url}
        given = {"version": "1.0.0", "hub_settings": settings, "requirement": "Count."}
        assert "as SSL_CERT_DIR is set" in bench.run("claude-api", **given).message

        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.crt"))
        model.troubles.append(streamed(model_apis.messages(Say("One."))))
        assert bench.run("claude-api", **given).text == "One."
    today = {each.key: each.default for each in builtin_manifests()["claude-api"].spec.settings}
    assert model.requests[-1].json["model"] == today["model"]


def test_it_asks_for_budget_before_each_call(agent):
    agent.call("messages", Say(calls=[WRITE]), Say("Done."), inputs={"needs_filesystem": True})
    assert agent.asked_after == [0, 1]
