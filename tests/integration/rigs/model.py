"""A model server on loopback that plays a script, in the wire format of each agent CLI.

A script is a list of steps, and each request gets the next one. Tests describe steps once, for every CLI.
"""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

INPUT_TOKENS, OUTPUT_TOKENS = 1000, 100  # the usage of every answer


@dataclass(frozen=True)
class Write:
    """A call to the CLI's own tool for files. The path is relative to the work tree."""

    path: str
    text: str


@dataclass(frozen=True)
class Shell:
    command: str


@dataclass(frozen=True)
class Tool:
    """A call to one CLI's tool, by its own name and arguments. For opencode and copilot."""

    name: str
    given: dict


@dataclass(frozen=True)
class Say:
    """Ends the turn."""

    text: str


@dataclass(frozen=True)
class Fail:
    """An HTTP error. It stays in place, so a retry gets it too."""

    status: int
    message: str


@dataclass(frozen=True)
class Wait:
    """Holds `step` back until `until` is set."""

    until: threading.Event
    step: object


class Messages:
    """Anthropic's API, for claude."""

    def events(self, step, call, request, root):
        match step:
            case Write(path, text):
                name, given = "Write", {"file_path": str(root / path), "content": text}
            case Shell(command):
                name, given = "Bash", {"command": command}
        if isinstance(step, Say):
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step.text}
        else:
            block = {"type": "tool_use", "id": call, "name": name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(given)}
        message = {"id": f"msg_{call}", "type": "message", "role": "assistant", "model": request["model"]}
        usage = {"input_tokens": INPUT_TOKENS, "output_tokens": 0}
        stop = {"stop_reason": "end_turn" if isinstance(step, Say) else "tool_use"}
        return [
            {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": stop, "usage": {"output_tokens": OUTPUT_TOKENS}},
            {"type": "message_stop"},
        ]

    def results(self, request):
        lists = (each["content"] for each in request["messages"] if isinstance(each["content"], list))
        return [block["content"] for blocks in lists for block in blocks if block["type"] == "tool_result"]


class Responses:
    """OpenAI's Responses API, for codex."""

    def events(self, step, call, request, root):
        match step:
            case Write(path, text):
                lines = "".join(f"+{line}\n" for line in text.splitlines())
                patch = f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\n"
                item = {"type": "custom_tool_call", "call_id": call, "name": "apply_patch", "input": patch}
            case Shell(command):
                given = json.dumps({"cmd": command})
                item = {"type": "function_call", "call_id": call, "name": "exec_command", "arguments": given}
            case Say(text):
                item = {
                    "type": "message",
                    "role": "assistant",
                    "content": [{"type": "output_text", "text": text}],
                }
        usage = {
            "input_tokens": INPUT_TOKENS,
            "output_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        }
        return [
            {"type": "response.created", "response": {"id": call}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": call, "usage": usage}},
        ]

    def results(self, request):
        return [item["output"] for item in request["input"] if item.get("type", "").endswith("_call_output")]


class ChatCompletions:
    """OpenAI's older API, for opencode and copilot."""

    def tool_call(self, step, request, root):
        """In the terms of the tools that the CLI offers."""
        functions = [tool["function"] for tool in request["tools"] if "function" in tool]
        offered = {function["name"]: function["parameters"] for function in functions}
        match step:
            case Write(path, text) if "create" in offered:
                return "create", {"path": str(root / path), "file_text": text}
            case Write(path, text):
                key = "path" if "path" in offered["write"]["properties"] else "filePath"
                return "write", {key: str(root / path), "content": text}
            case Shell(command) if "shell" in offered:
                return "shell", {"command": command}
            case Shell(command):
                return "bash", {"command": command, "description": "A scripted command"}
        return step.name, step.given

    def events(self, step, call, request, root):
        if isinstance(step, Say):
            delta, reason = {"content": step.text}, "stop"
        else:
            name, given = self.tool_call(step, request, root)
            function = {"name": name, "arguments": json.dumps(given)}
            delta = {"tool_calls": [{"index": 0, "id": call, "type": "function", "function": function}]}
            reason = "tool_calls"
        usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
        return [
            {"id": call, "choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
            {"id": call, "choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage},
            "[DONE]",
        ]

    def results(self, request):
        return [message["content"] for message in request["messages"] if message["role"] == "tool"]


APIS = {"/v1/messages": Messages(), "/v1/responses": Responses(), "/v1/chat/completions": ChatCompletions()}


class Model:
    def __init__(self):
        self.requests = []  # each body, parsed
        self.results = []  # as text, what the CLI has told the model about each tool call of its run
        self.keys = []  # the credential that came with each request
        self.steps = []  # those not yet played
        self._root = None

    def play(self, root, *steps):
        """Start a script for the work tree `root`."""
        self._root, self.steps, self.requests, self.results = root, list(steps), [], []

    @contextmanager
    def running(self):
        with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
            server.model, self.url = self, f"http://127.0.0.1:{server.server_port}"
            threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
            try:
                yield self
            finally:
                server.shutdown()

    def answer(self, api, request):
        """Return a Fail, or the events of an answer."""
        self.requests.append(request)
        self.results = [each if isinstance(each, str) else json.dumps(each) for each in api.results(request)]
        step = self.steps[0] if self.steps else Fail(400, "The script has ended.")
        if isinstance(step, Fail):
            return step
        self.steps.pop(0)
        if isinstance(step, Wait):
            step = step.step if step.until.wait(60) else Fail(400, "The script waited in vain.")
        return (
            step
            if isinstance(step, Fail)
            else api.events(step, f"call_{len(self.requests)}", request, self._root)
        )


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        api = APIS.get(urlsplit(self.path).path)
        key = self.headers["X-Api-Key"] or self.headers["Authorization"] or ""
        self.server.model.keys.append(key.removeprefix("Bearer "))
        answer = self.server.model.answer(api, json.loads(body)) if api else Fail(404, "No such API.")
        if isinstance(answer, Fail):
            error = {"type": "error", "error": {"type": "invalid_request_error", "message": answer.message}}
            self._send(answer.status, "application/json", json.dumps(error))
        else:
            self._send(200, "text/event-stream", "".join(map(_frame, answer)))

    def _send(self, status, kind, text):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *args):
        pass


def _frame(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"
