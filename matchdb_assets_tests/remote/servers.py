"""Real servers on loopback that can be told to misbehave: files over HTTP, and moto's S3."""

import json
import logging
import re
import socket
import threading
import uuid
from contextlib import contextmanager

from werkzeug.exceptions import NotFound
from werkzeug.serving import make_server
from werkzeug.utils import send_from_directory
from werkzeug.wrappers import Response

from matchdb_assets.core import web

logging.getLogger("werkzeug").setLevel(logging.ERROR)


class Server:
    """Answers as `app` does, but for the faults that have been ordered."""

    def __init__(self, app):
        self.app, self.url = app, None
        # Each is (method, path with query, headers).
        self.requests = []
        self._faults, self._lock = [], threading.Lock()

    def fail(self, fault, pattern, times=1):
        """Spoil the next requests whose `METHOD path` matches.

        A `Response` is sent in place of the answer. A function is only called first.
        """
        self._faults += [(fault, pattern)] * times

    def mend(self):
        self._faults.clear()

    def seen(self, pattern):
        return [request for request in self.requests if re.search(pattern, " ".join(request[:2]))]

    def __call__(self, environ, start_response):
        method, path = environ["REQUEST_METHOD"], environ["RAW_URI"]
        self.requests.append((method, path, {k[5:]: v for k, v in environ.items() if "HTTP_" in k}))
        with self._lock:
            due = [each for each in self._faults if re.search(each[1], f"{method} {path}")]
            fault = self._faults.pop(self._faults.index(due[0]))[0] if due else None
        fault = Response(status=500) if fault == "500" else fault
        if isinstance(fault, Response):
            environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0))
            return fault(environ, start_response)
        if callable(fault):
            fault()
        if fault == "no ranges":
            environ.pop("HTTP_RANGE", None)
        if fault == "reply lost":
            list(self.app(environ, lambda *_: None))
            return Response(status=500)(environ, start_response)
        body = b"".join(self.app(environ, start_response))
        return [{"drop": body[: len(body) * 3 // 4], "corrupt": body[::-1]}.get(fault, body)]


@contextmanager
def serving(app):
    server = Server(app)
    listener = make_server("127.0.0.1", 0, server, threaded=True)
    server.url = f"http://127.0.0.1:{listener.port}"
    threading.Thread(target=listener.serve_forever, args=[0.02], daemon=True).start()
    try:
        yield server
    finally:
        listener.shutdown()
        listener.server_close()


def files_in(folder):
    def app(environ, start_response):
        try:
            reply = send_from_directory(folder, environ["PATH_INFO"].lstrip("/"), environ)
        except NotFound as missing:
            reply = missing
        return reply(environ, start_response)

    return app


def s3_app():
    from moto.moto_server.werkzeug_app import create_backend_app

    return create_backend_app("s3")


def new_bucket(server, is_public=True):
    """Returns an s3:// prefix in it."""
    import boto3

    name, client = f"b{uuid.uuid4().hex[:8]}", boto3.client("s3", endpoint_url=server.url)
    client.create_bucket(Bucket=name)
    if is_public:
        rule = {"Effect": "Allow", "Principal": "*", "Action": "s3:GetObject"}
        statement = [rule | {"Resource": f"arn:aws:s3:::{name}/*"}]
        policy = json.dumps({"Version": "2012-10-17", "Statement": statement})
        client.put_bucket_policy(Bucket=name, Policy=policy)
    return f"s3://{name}/dev/matchdb"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def without_pauses(monkeypatch, n_retries=3):
    monkeypatch.setattr(web, "RETRY", web.RETRY.new(total=n_retries, backoff_factor=0))
