"""One step in each provider's wire format."""

import json

from tests.clients.rig.steps import Call, new_id

STREAM, JSON = "text/event-stream", "application/json"


def encode(path, step):
    """The content type and body that answer a request to `path`, or None if it is no model's address."""
    route = path.partition("?")[0]
    if route.endswith("/messages"):
        return STREAM, named_events(anthropic(step))
    if route.endswith("/responses"):
        return STREAM, named_events(responses(step))
    if route.endswith("/chat/completions"):
        return STREAM, plain_events(chat_completions(step)) + "data: [DONE]\n\n"
    if route.endswith(":streamGenerateContent"):
        return STREAM, plain_events([gemini(step)])
    if route.endswith(":generateContent"):
        return JSON, json.dumps(gemini(step))
    return None


def named_events(events):
    return "".join(f"event: {name}\ndata: {json.dumps({'type': name} | data)}\n\n" for name, data in events)


def plain_events(events):
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events)


def anthropic(step):
    if isinstance(step, Call):
        block = {"type": "tool_use", "id": step.id, "name": step.name, "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}, "tool_use"
    else:
        block = {"type": "text", "text": ""}
        delta, stop = {"type": "text_delta", "text": step.text}, "end_turn"
    usage = {"input_tokens": step.tokens, "output_tokens": 1}
    message = {"id": new_id("msg"), "type": "message", "role": "assistant", "model": "scripted"}
    yield "message_start", {"message": message | {"content": [], "usage": usage}}
    yield "content_block_start", {"index": 0, "content_block": block}
    yield "content_block_delta", {"index": 0, "delta": delta}
    yield "content_block_stop", {"index": 0}
    yield "message_delta", {"delta": {"stop_reason": stop}, "usage": usage}
    yield "message_stop", {}


def responses(step):
    if not isinstance(step, Call):
        content = [{"type": "output_text", "text": step.text}]
        item = {"type": "message", "id": new_id("msg"), "role": "assistant", "content": content}
    elif isinstance(step.arguments, str):
        item = {"type": "custom_tool_call", "call_id": step.id, "name": step.name, "input": step.arguments}
    else:
        item = {"type": "function_call", "call_id": step.id, "name": step.name}
        item["arguments"] = json.dumps(step.arguments)
        if step.namespace:
            item["namespace"] = step.namespace
    response = {"id": new_id("resp")}
    usage = {"input_tokens": step.tokens, "output_tokens": 1, "total_tokens": step.tokens + 1}
    yield "response.created", {"response": response}
    yield "response.output_item.done", {"item": item}
    yield "response.completed", {"response": response | {"usage": usage}}


def chat_completions(step):
    if isinstance(step, Call):
        function = {"name": step.name, "arguments": json.dumps(step.arguments)}
        call = {"index": 0, "id": step.id, "type": "function", "function": function}
        delta, stop = {"tool_calls": [call]}, "tool_calls"
    else:
        delta, stop = {"content": step.text}, "stop"
    chunk = {"id": new_id("chat"), "object": "chat.completion.chunk", "created": 1, "model": "scripted"}
    usage = {"prompt_tokens": step.tokens, "completion_tokens": 1, "total_tokens": step.tokens + 1}
    yield chunk | {"choices": [{"index": 0, "delta": {"role": "assistant"} | delta}]}
    yield chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": stop}], "usage": usage}


def gemini(step):
    if isinstance(step, Call):
        part = {"functionCall": {"name": step.name, "args": step.arguments}}
    else:
        part = {"text": step.text}
    usage = {"promptTokenCount": step.tokens, "candidatesTokenCount": 1, "totalTokenCount": step.tokens + 1}
    return {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": usage,
    }
