"""A scripted model on loopback, for real agent clients to talk to. No real model is involved."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

OUTPUT_TOKENS = 7


class Say(NamedTuple):
    text: str


class Call(NamedTuple):
    tool: str
    arguments: dict


class Fail(NamedTuple):
    status: int


class ModelServer:
    """Answers each request with the next step of `script`, and then with "Done."

    A step may be a function of the request's body that returns a step.
    """

    def __init__(self):
        self.script = []
        self.requests = []
        self.output_tokens = 0
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                status, kind, payload = model.answer(self.path, body)
                self.send_response(status)
                self.send_header("Content-Type", kind)
                self.send_header("Content-Length", str(len(payload)))
                self.end_headers()
                self.wfile.write(payload)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, path, body):
        self.requests.append(body)
        step = self.script.pop(0) if self.script else Say("Done.")
        step = step(body) if callable(step) else step
        if isinstance(step, Fail):
            error = {"type": "error", "error": {"type": "api_error", "message": "scripted failure"}}
            return step.status, "application/json", json.dumps(error).encode()
        self.output_tokens += OUTPUT_TOKENS
        events = _anthropic(step, body, len(self.requests))
        stream = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
        return 200, "text/event-stream", stream.encode()


def _anthropic(step, body, number):
    if isinstance(step, Call):
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": step.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step.text}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": body["model"]}
    message |= {"content": [], "usage": {"input_tokens": 100, "output_tokens": 1}}
    ending = {"stop_reason": "tool_use" if isinstance(step, Call) else "end_turn"}
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": ending, "usage": {"output_tokens": OUTPUT_TOKENS}},
        {"type": "message_stop"},
    ]
