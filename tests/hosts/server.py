"""A real HTTP server on loopback, with paging and faults on demand."""

import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: object


@dataclass
class Fault:
    method: str
    path: str
    status: int | None
    """None for no answer at all."""
    headers: dict = field(default_factory=dict)
    message: str = "It went wrong"
    times: int = 1
    after_acting: bool = False
    body: object = None


class Server:
    def __init__(self):
        self.requests, self.faults, self.violations = [], [], []
        self.time = datetime(2020, 9, 15, tzinfo=UTC)
        self._closing = threading.Event()
        methods = {
            f"do_{name}": lambda h: self._handle(h) for name in ("GET", "POST", "PATCH", "PUT")
        }
        handler = type("Handler", (BaseHTTPRequestHandler,), methods)
        handler.log_message = lambda *_: None
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), handler)
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()
        assert not self.violations, self.violations

    def now(self):
        """Each thing that happens takes an hour."""
        self.time += timedelta(hours=1)
        return self.time.strftime("%Y-%m-%dT%H:%M:%SZ")

    def fail(self, *args, **kwargs):
        self.faults.append(Fault(*args, **kwargs))

    @property
    def writes(self):
        return [r.method for r in self.requests if r.method != "GET" and "graphql" not in r.path]

    def answer(self, request):
        """The status, the JSON and the headers."""
        return 404, {"message": "Not Found"}, {}

    def page(self, request, items, default_size):
        size = min(100, int(request.query.get("per_page", default_size)))
        number = int(request.query.get("page", 1))
        following = f"{self.url}{request.path}?{urlencode(request.query | {'page': number + 1})}"
        more = {"Link": f'<{following}>; rel="next"'} if number * size < len(items) else {}
        return 200, items[(number - 1) * size : number * size], more

    def _handle(self, handler):
        url = urlsplit(handler.path)
        sent = handler.rfile.read(int(handler.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in handler.headers.items()}
        query = dict(parse_qsl(url.query))
        request = Request(handler.command, url.path, query, headers, json.loads(sent or "null"))
        self.requests.append(request)
        try:
            status, body, headers = self._answer_or_fail(request)
        except Exception as error:
            self.violations.append(f"{request.method} {request.path}: {str(error)[:300]}")
            status, body, headers = 400, {"message": "See the violations"}, {}
        if status is None:
            self._closing.wait()
            return
        content = json.dumps(body).encode()
        with suppress(ConnectionError):
            handler.send_response(status)
            for name, value in (headers | {"Content-Length": len(content)}).items():
                handler.send_header(name, str(value))
            handler.end_headers()
            handler.wfile.write(content)

    def _answer_or_fail(self, request):
        for fault in self.faults:
            if (
                fault.times
                and fault.method == request.method
                and re.search(fault.path, request.path)
            ):
                fault.times -= 1
                if fault.after_acting:
                    self.answer(request)
                return fault.status, fault.body or {"message": fault.message}, fault.headers
        return self.answer(request)
