"""HTTP/1.1 that sends exactly the bytes it is given, and never retries or follows a redirect."""

import http.client
import select
import socket
from dataclasses import dataclass, field
from urllib.parse import quote
from xml.etree import ElementTree

from harness.data import Content
from harness.waiting import DEADLINE_SECONDS


def encode(text):
    return quote(text, safe="")


@dataclass
class Request:
    method: str
    path: str  # percent-encoded
    query: dict = field(default_factory=dict)
    headers: dict = field(default_factory=dict)  # with lower-case names
    body: bytes = b""

    def head(self):
        query = "&".join(encode(name) + (f"={encode(value)}" if value else "") for name, value in self.query.items())
        lines = [f"{self.method} {self.path}{'?' if query else ''}{query} HTTP/1.1"]
        lines += [f"{name}: {value}" for name, value in self.headers.items()]
        return "\r\n".join([*lines, "", ""]).encode()

    def __bytes__(self):
        return self.head() + self.body


@dataclass(repr=False)
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes = b""

    def __repr__(self):
        return f"<{self.status} {self.body!r}>"

    @property
    def xml(self):
        """The body's root element, without namespaces."""
        root = ElementTree.fromstring(self.body)
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
        return root

    def texts(self, path):
        return [element.text or "" for element in self.xml.findall(path)]

    @property
    def error(self):
        """The status and S3's error code, if there is one."""
        return self.status, self.xml.findtext("Code") if b"<Error" in self.body[:200] else None

    def ok(self):
        assert 200 <= self.status < 300, self
        return self


class TruncatedReplyError(ConnectionError):
    def __init__(self, received):
        super().__init__(f"the connection closed after {len(received)} bytes of the body")
        self.received = received


class Connection:
    def __init__(self, port, tls=None, receive_buffer=None):
        self.socket = socket.socket()
        self.socket.settimeout(DEADLINE_SECONDS)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if receive_buffer:
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
        try:
            self.socket.connect(("127.0.0.1", port))
        except OSError:
            self.socket.close()
            raise
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_hostname="127.0.0.1")
        self._input = self.socket.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._input.close()
        self.socket.close()

    def send(self, data):
        self.socket.sendall(data)

    def stop_sending(self):
        self.socket.shutdown(socket.SHUT_WR)

    def silent_for(self, seconds):
        poller = select.poll()
        poller.register(self.socket, select.POLLIN)
        return not poller.poll(seconds * 1000)

    def read_until_closed(self):
        return self._input.read()

    def read_head(self):
        line = self._input.readline()
        if not line:
            raise ConnectionError("the connection closed without a reply")
        assert line.startswith(b"HTTP/1."), line[:100]
        return Reply(int(line.split()[1]), http.client.parse_headers(self._input))

    def read_body(self, reply):
        if reply.headers["transfer-encoding"] == "chunked":
            body = b"".join(iter(self._read_chunk, b""))
        elif "content-length" in reply.headers:
            body = self._read_exactly(int(reply.headers["content-length"]))
        else:
            body = self.read_until_closed()
        reply.body = Content(body)
        return reply

    def read_reply(self, method="GET"):
        reply = self.read_head()
        return reply if method == "HEAD" or reply.status in (100, 204, 304) else self.read_body(reply)

    def exchange(self, request):
        self.send(bytes(request))
        return self.read_reply(request.method)

    def _read_chunk(self):
        return self._read_exactly(int(self._input.readline(), 16) + 2)[:-2]

    def _read_exactly(self, size):
        received = bytearray()
        while len(received) < size:
            try:
                piece = self._input.read1(min(size - len(received), 1 << 20))
            except ConnectionResetError:
                piece = b""
            if not piece:
                raise TruncatedReplyError(bytes(received))
            received += piece
        return received
