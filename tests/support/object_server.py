"""An in-memory S3 server on 127.0.0.1, for the failures that a real one does not produce on request."""

import contextlib
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

TIMESTAMP = "2027-01-01T00:00:00.000Z"


class ObjectServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), RequestHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.objects = {}
        self.authorization_headers = []
        self.error_response = None  # (status, code), returned for every request
        self.supports_conditional_writes = True
        self.is_unresponsive = False
        self.stopped = threading.Event()


class RequestHandler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def handle_request(self):
        url, server = urlsplit(self.path), self.server
        key, query = unquote(url.path).strip("/").partition("/")[2], parse_qs(url.query)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server.authorization_headers.append(self.headers.get("Authorization", ""))
        if server.is_unresponsive:
            server.stopped.wait()
        elif server.error_response:
            self.send_error_code(*server.error_response)
        elif self.command == "PUT":
            if server.supports_conditional_writes and "If-None-Match" in self.headers and key in server.objects:
                self.send_error_code(412, "PreconditionFailed")
            else:
                server.objects[key] = body
                self.send_body(200, b"")
        elif self.command == "POST":
            keys = re.findall(r"<Key>(.*?)</Key>", body.decode())
            for each in keys:
                del server.objects[each]
            deleted = "".join(f"<Deleted><Key>{each}</Key></Deleted>" for each in keys)
            self.send_body(200, f"<DeleteResult>{deleted}</DeleteResult>".encode())
        elif "list-type" in query:
            self.send_listing(query.get("prefix", [""])[0], is_recursive="delimiter" not in query)
        elif key in server.objects:
            self.send_body(200, server.objects[key])
        else:
            self.send_error_code(404, "NoSuchKey")

    do_GET = do_PUT = do_POST = handle_request  # noqa: N815

    def send_listing(self, prefix, *, is_recursive):
        entries = set()
        for key in self.server.objects:
            if key.startswith(prefix):
                child, separator, _ = key.removeprefix(prefix).partition("/")
                entries.add(
                    f"<CommonPrefixes><Prefix>{prefix}{child}/</Prefix></CommonPrefixes>"
                    if separator and not is_recursive
                    else f"<Contents><Key>{key}</Key><Size>0</Size><LastModified>{TIMESTAMP}</LastModified></Contents>"
                )
        self.send_body(200, f"<ListBucketResult>{''.join(sorted(entries))}</ListBucketResult>".encode())

    def send_error_code(self, status, code):
        self.send_body(status, f'<?xml version="1.0"?>\n<Error><Code>{code}</Code></Error>'.encode())

    def send_body(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", '"0"')
        self.end_headers()
        self.wfile.write(body)


@contextlib.contextmanager
def run_object_server():
    with ObjectServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.stopped.set()
            server.shutdown()
