"""S3 on loopback: moto, and a proxy before any server that counts its traffic and can fail."""

import http.client
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

# Set for every test, so that none can reach Amazon or a metadata service, or use a real key.
ENVIRONMENT = {
    "AWS_ACCESS_KEY_ID": "dummy-key",
    "AWS_SECRET_ACCESS_KEY": "dummy-secret",
    "AWS_ENDPOINT_URL": "http://127.0.0.1:1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_CONFIG_FILE": "/dev/null",
    "AWS_SHARED_CREDENTIALS_FILE": "/dev/null",
    "no_proxy": "*",
}


@contextmanager
def moto_server():
    """Gives its address."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


class Forwarder(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def forward(self):
        proxy = self.server
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        fault = proxy.fault(self.command, self.path)
        self.close_connection = fault in ("drop", "lose the reply", "cut the body")
        if fault == "drop":
            return
        if fault in (403, 500, 503):
            text = f"<Error><Code>Failed</Code><Message>{self.headers}</Message></Error>"
            return self.reply(fault, {"Content-Length": len(text)}, text.encode())
        headers = {name: value for name, value in self.headers.items() if name != fault}
        headers.pop("Expect", None)
        upstream = http.client.HTTPConnection(proxy.upstream)
        upstream.request(self.command, self.path, sent, headers)
        answer = upstream.getresponse()
        body, headers = answer.read(), dict(answer.getheaders())
        upstream.close()
        proxy.fetched.append(len(body))
        if headers.pop("Transfer-Encoding", None):
            headers["Content-Length"] = len(body)
        if fault != "lose the reply":
            self.reply(
                answer.status, headers, body[: len(body) // 2] if self.close_connection else body
            )

    do_GET = do_PUT = do_POST = do_HEAD = do_DELETE = forward

    def reply(self, status, headers, body):
        self.send_response_only(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body if self.command != "HEAD" else b"")

    def log_message(self, *_):
        pass


class Proxy(ThreadingHTTPServer):
    """`fault(method, path)` gives None, a status, a header to lose, or one of three mishaps."""

    block_on_close = False

    def __init__(self, endpoint):
        super().__init__(("127.0.0.1", 0), Forwarder)
        self.upstream, self.url = urlsplit(endpoint).netloc, f"http://127.0.0.1:{self.server_port}"
        self.fetched, self.fault = [], lambda method, path: None
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        super().__exit__(*error)

    def handle_error(self, *_):
        pass  # a client that was killed
