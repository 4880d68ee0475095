"""Who may come in. The page can start commands, so every request passes here first.

The token is the first part of the path, not a cookie: a browser sends cookies to every port of a host,
and so to any other local server.
"""

import re
from collections.abc import Iterable
from secrets import compare_digest
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

MAX_BODY = 4 * 1024 * 1024
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    ("Content-Security-Policy", _POLICY),
    ("X-Content-Type-Options", "nosniff"),
    ("Referrer-Policy", "same-origin"),
    ("Cross-Origin-Opener-Policy", "same-origin"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("Cache-Control", "no-store"),
]
# Any port, so that the page works through a forwarded one. It is the name that stops DNS rebinding.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?")


def guarded(app: WSGIApplication, token: str) -> WSGIApplication:
    def entrance(request: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        def start_with_headers(status: str, headers: list[tuple[str, str]], *rest: Any) -> Any:
            return start(status, [*headers, *_HEADERS], *rest)

        given, _, path = request.get("PATH_INFO", "")[1:].partition("/")
        if refusal := _refusal(request, compare_digest(given.encode(), token.encode())):
            start_with_headers(refusal[0], [("Content-Type", "text/plain; charset=utf-8")])
            return [refusal[1].encode()]
        return app(request | {"SCRIPT_NAME": f"/{token}", "PATH_INFO": f"/{path}"}, start_with_headers)

    return entrance


def _refusal(request: WSGIEnvironment, has_token: bool) -> tuple[str, str] | None:
    host, origin, method = request.get("HTTP_HOST", ""), request.get("HTTP_ORIGIN"), request["REQUEST_METHOD"]
    if not _LOOPBACK.fullmatch(host):
        return "403 Forbidden", "This page answers only at 127.0.0.1 and localhost."
    if not has_token:
        return "403 Forbidden", "Open the address that `git goal web` printed. It is new at each launch."
    if method not in ("GET", "HEAD", "POST"):
        return "405 Method Not Allowed", "Only GET and POST are answered."
    if origin != f"http://{host}" and (origin is not None or method == "POST"):
        return "403 Forbidden", "This request did not come from the page itself."
    length = request.get("CONTENT_LENGTH") or "0"
    if not re.fullmatch(r"[0-9]{1,9}", length) or int(length) > MAX_BODY:
        return "413 Content Too Large", "That is too much text to save."
    return None
