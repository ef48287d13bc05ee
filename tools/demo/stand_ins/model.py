"""The stand-in model's two APIs: Chat Completions, and Anthropic's Messages."""

import json
from collections.abc import Iterable
from typing import Any
from uuid import uuid4

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from tools.demo.stand_ins.script import Turn, next_turn

NAME = "stand-in"
_CHARACTERS_PER_TOKEN = 4

Json = dict[str, Any]


async def _chat(request: Request) -> Response:
    messages = (await request.json())["messages"]
    prompt = _text_of([each for each in messages if each["role"] not in ("assistant", "tool")])
    turn = next_turn(prompt, has_used_tools=any(each["role"] == "tool" for each in messages))
    calls = [
        {"index": index, "id": _id("call"), "type": "function"}
        | {"function": {"name": name, "arguments": json.dumps(arguments)}}
        for index, (name, arguments) in enumerate(turn.calls.items())
    ]
    delta = {"role": "assistant", **({"tool_calls": calls} if calls else {"content": turn.text})}
    tokens_in, tokens_out = await _tokens(request, turn)
    usage = {"prompt_tokens": tokens_in, "completion_tokens": tokens_out}
    ending = "tool_calls" if calls else "stop"
    head = {"id": _id("chat"), "object": "chat.completion.chunk", "created": 0, "model": NAME}
    chunks: list[Json] = [
        {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]},
        {"choices": [{"index": 0, "delta": {}, "finish_reason": ending}]},
        {"choices": [], "usage": usage | {"total_tokens": tokens_in + tokens_out}},
    ]
    return _stream([*(f"data: {json.dumps(head | chunk)}" for chunk in chunks), "data: [DONE]"])


async def _messages(request: Request) -> Response:
    body = await request.json()
    said = [each for each in body["messages"] if each["role"] != "assistant"]
    prompt = _text_of([body.get("system"), said])
    turn = next_turn(prompt, has_used_tools=len(said) < len(body["messages"]))
    blocks: list[tuple[Json, Json]] = [
        (
            {"type": "tool_use", "id": _id("toolu"), "name": name, "input": {}},
            {"type": "input_json_delta", "partial_json": json.dumps(arguments)},
        )
        for name, arguments in turn.calls.items()
    ] or [({"type": "text", "text": ""}, {"type": "text_delta", "text": turn.text})]
    tokens_in, tokens_out = await _tokens(request, turn)
    message: Json = {"id": _id("msg"), "type": "message", "role": "assistant", "model": NAME}
    message |= {"content": [], "usage": {"input_tokens": tokens_in, "output_tokens": 0}}
    events: list[Json] = [{"type": "message_start", "message": message}]
    for index, (block, delta) in enumerate(blocks):
        events += [
            {"type": "content_block_start", "index": index, "content_block": block},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    ending = {"stop_reason": "tool_use" if turn.calls else "end_turn"}
    events += [
        {"type": "message_delta", "delta": ending, "usage": {"output_tokens": tokens_out}},
        {"type": "message_stop"},
    ]
    return _stream(f"event: {event['type']}\ndata: {json.dumps(event)}" for event in events)


ROUTES = [
    Route("/v1/chat/completions", _chat, methods=["POST"]),
    Route("/v1/messages", _messages, methods=["POST"]),
]


def _text_of(content: object) -> str:
    """Of a message or a part of one, or of a list of these."""
    if isinstance(content, list):
        return "\n".join(map(_text_of, content))
    if isinstance(content, dict):
        return _text_of(content.get("content") or content.get("text"))
    return str(content or "")


async def _tokens(request: Request, turn: Turn) -> tuple[int, int]:
    answer = turn.text or json.dumps(turn.calls)
    return len(await request.body()) // _CHARACTERS_PER_TOKEN, len(answer) // _CHARACTERS_PER_TOKEN


def _id(kind: str) -> str:
    return f"{kind}_{uuid4().hex}"


def _stream(events: Iterable[str]) -> Response:
    return Response("".join(f"{event}\n\n" for event in events), media_type="text/event-stream")
