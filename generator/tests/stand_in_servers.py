"""Stand-ins for three servers' tokenize routes, on loopback. They are not the real programs."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tokenizers import Tokenizer

DROP, TRICKLE = None, "a" * 400
"""A status that closes the connection, and a reply that takes 20 s."""


def llama_server(body, tokenizer):
    tokenizer.encode_special_tokens = not body.get("parse_special", True)
    ids = tokenizer.encode(
        body.get("content", ""), add_special_tokens=body.get("add_special", False)
    )
    return 200, {"tokens": ids.ids}


def vllm(body, tokenizer):
    if "prompt" not in body:
        return 400, {"object": "error", "message": "Field required"}
    ids = tokenizer.encode(body["prompt"], add_special_tokens=body.get("add_special_tokens", True))
    return 200, {"count": len(ids), "max_model_len": 4096, "tokens": ids.ids}


def text_embeddings_inference(body, tokenizer):
    if not body.get("inputs"):
        return 422, {"error": "`inputs` cannot be empty", "error_type": "Validation"}
    ids = tokenizer.encode(body["inputs"], add_special_tokens=body.get("add_special_tokens", True))
    return 200, [[{"id": one, "text": "", "special": False} for one in ids.ids]]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.seen.append((self.client_address, self.path, self.headers["Authorization"]))
        status, reply, *headers = server.answer(body, server.tokenizer)
        if status == DROP:
            self.close_connection = True
            return
        content = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Location", "/elsewhere")
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        if reply == TRICKLE:
            for byte in content:
                self.wfile.write(bytes([byte]))
                time.sleep(0.05)
        else:
            self.wfile.write(content)
        self.close_connection = server.hangs_up

    def do_GET(self):
        content = json.dumps(self.server.settings).encode()
        self.send_response(200 if self.server.settings else 404)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(answer, model=None, *, hangs_up=False):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answer, server.seen, server.hangs_up = answer, [], hangs_up
        server.tokenizer = model and Tokenizer.from_file(str(model / "tokenizer.json"))
        server.settings = {}
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.handle_error = lambda request, address: None
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
