"""OpenAI's chat completions and embeddings on loopback: `with serve_openai() as api`, then use `api.url`.

It refuses what the real API refuses, and answers any strict schema. `api.faults` holds replies for the
next calls: each is a `Reply`, or a function from the good reply's body to a `Reply`.
"""

import base64
import json
import threading
import zlib
from contextlib import contextmanager

import numpy as np

from tests.stand_ins.server import Reply, serve

KEY = "sk-stand-in-0123456789abcdef"
DIMENSIONS = 16


def error(status, message, code=None, kind="invalid_request_error", headers=None):
    body = {"error": {"message": message, "type": kind, "code": code, "param": None}}
    return Reply(body, status, headers or {})


NO_QUOTA = error(429, "No credit is left.", "credit_balance_exhausted", "insufficient_quota")
RATE_LIMIT = error(429, "Slow down.", "rate_limit_exceeded", "requests", {"retry-after-ms": "1"})
OVERLOADED = error(503, "Overloaded.", None, "server_error", {"retry-after-ms": "1"})
RETIRED = error(404, "The model has been shut down.", "model_not_found")
NO_CHOICES = Reply({"error": {"message": "The provider failed.", "code": 502}})


def saying(content, finish_reason="stop", refusal=None):
    """A fault: the model says `content` instead, or `content(its good answers)` as JSON."""

    def fault(body):
        good = json.loads(body["choices"][0]["message"]["content"])
        message = {"content": json.dumps(content(good)) if callable(content) else content, "refusal": refusal}
        return Reply(body | {"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]})

    return fault


REFUSAL = saying(None, refusal="I cannot help with that.")
CUT_OFF = saying("", "length")
FILTERED = saying(None, "content_filter")


def without_usage(body):
    return Reply({name: part for name, part in body.items() if name != "usage"})


def vector_of(text):
    """Counts of hashed words, so that texts which share words are close."""
    buckets = [zlib.crc32(word.encode()) % DIMENSIONS for word in text.lower().split()]
    return np.bincount(buckets, minlength=DIMENSIONS).astype("<f4")


class OpenAi:
    def __init__(self):
        self.url = None
        self.calls = []  # the body of each request that had the right key
        self.faults = []
        self.fault_for = lambda body: None  # a fault by the request's content, once `faults` is empty
        self.answer = lambda item: {}  # fields of an item's answer, in place of made-up ones
        self.key = KEY  # None accepts any, as a local server does
        self._lock = threading.Lock()

    def items(self):
        """Every item that was asked about, in order of arrival."""
        messages = (json.loads(call["messages"][-1]["content"]) for call in self.calls if "messages" in call)
        return [item for message in messages for item in message["items"].values()]

    def __call__(self, request):
        sent_key = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if self.key not in (None, sent_key):
            return error(401, f"Incorrect API key provided: {sent_key}.", "invalid_api_key")
        body = request.json()
        with self._lock:
            self.calls.append(body)
            fault = self.faults.pop(0) if self.faults else None
        reply = {"/v1/chat/completions": self._chat, "/v1/embeddings": self._embeddings}[request.path](body)
        fault = fault or self.fault_for(body)
        if reply.status != 200 or fault is None:
            return reply
        return fault(reply.body) if callable(fault) else fault

    def _chat(self, body):
        rejected = {"max_tokens"} | ({"temperature"} if body.get("reasoning_effort") != "none" else set())
        for name, value in body.items():
            if value is None or (name in rejected and body["model"].startswith("gpt-")):
                return error(400, f"Unsupported parameter: '{name}'.", "unsupported_parameter")
        declared = body["response_format"]["json_schema"]
        schema = declared["schema"]
        if not (declared["strict"] and schema["type"] == "object" and _is_strict(schema)):
            return error(400, "Invalid schema for response_format.")
        answers = {
            name: _made_up(schema["properties"][name], schema, json.dumps(item)) | self.answer(item)
            for name, item in json.loads(body["messages"][-1]["content"])["items"].items()
        }
        message = {"role": "assistant", "content": json.dumps(answers), "refusal": None}
        usage = {
            "prompt_tokens": len(json.dumps(body["messages"])) // 4,
            "completion_tokens": len(message["content"]) // 4,
            "prompt_tokens_details": {"cached_tokens": 0},
        }
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        return Reply({"model": f"{body['model']}-2026-09-01", "choices": [choice], "usage": usage})

    def _embeddings(self, body):
        tokens = [len(text.encode()) for text in body["input"]]  # the most that a tokenizer could count
        if len(tokens) > 2048 or sum(tokens) > 300_000 or not 0 < min(tokens) <= max(tokens) <= 8192:
            return error(400, "The input is empty or too long.")
        data = [
            {"index": index, "embedding": base64.b64encode(vector_of(text).tobytes()).decode()}
            for index, text in enumerate(body["input"])
        ]
        return Reply({"data": data[::-1], "usage": {"prompt_tokens": 1 + sum(tokens) // 4}})


def _is_strict(schema):
    if schema.get("type") == "object" and (
        schema.get("additionalProperties") is not False
        or set(schema["required"]) != set(schema["properties"])
    ):
        return False
    parts = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
    parts += [*schema.get("anyOf", []), *([schema["items"]] if "items" in schema else [])]
    return ("$ref" not in schema or len(schema) == 1) and all(map(_is_strict, parts))


def _made_up(schema, root, seed):
    """A value that fits `schema` and depends on `seed` alone."""
    number = zlib.crc32(seed[::-1].encode())
    if "$ref" in schema or "anyOf" in schema:
        inner = schema["anyOf"][0] if "anyOf" in schema else root["$defs"][schema["$ref"].split("/")[-1]]
        return _made_up(inner, root, seed)
    if "enum" in schema:
        return schema["enum"][number % len(schema["enum"])]
    if schema["type"] == "object":
        return {name: _made_up(part, root, seed + name) for name, part in schema["properties"].items()}
    if schema["type"] == "array":
        count = min(max(schema.get("minItems", 0), 2), schema.get("maxItems", 99))
        return [_made_up(schema["items"], root, f"{seed}{index}") for index in range(count)]
    if schema["type"] in ("integer", "number"):
        low = int(schema.get("minimum", 0))
        return low + number % (int(schema.get("maximum", low + 1)) - low + 1)
    return number % 7 == 0 if schema["type"] == "boolean" else f"Sentence {number}."


@contextmanager
def serve_openai():
    api = OpenAi()
    with serve(api) as url:
        api.url = f"{url}/v1"
        yield api


@contextmanager
def openai_environment(monkeypatch):
    """The stand-in, with the environment pointing at it and holding its key."""
    with serve_openai() as api:
        monkeypatch.setenv("OPENAI_BASE_URL", api.url)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setattr("ideation_space_eval.llm.client.FIRST_WAIT_S", 0.001)
        yield api
