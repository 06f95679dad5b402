"""A live room as an instructor starts it, and the requests that its pages make."""

import http.client
import json
import os
import re
import socket
import subprocess
import sys


class Host:
    """`inside` is a command that the server runs under, such as that which enters a network namespace."""

    def __init__(self, home, *arguments, inside=()):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url, where = f"http://127.0.0.1:{self.port}", () if inside else ("--host=127.0.0.1",)
        options = "--no-browser", f"--port={self.port}", *where
        self.command = [*inside, sys.executable, "-m", "beliefnet", "workshop", "host", *options, *arguments]
        self.environment = {**os.environ, "BELIEFNET_HOME": str(home)}

    def __enter__(self):
        self.process = subprocess.Popen(self.command, env=self.environment, stdout=subprocess.PIPE, encoding="utf-8")
        self.printed = ""
        while "Ctrl+C" not in self.printed:
            self.printed += (line := self.process.stdout.readline())
            assert line, "the room did not start"
        self.link, self.key = re.search(r"(http\S+#(\S+))", self.printed).groups()
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()


class Client:
    """One browser, on one connection. It has a cookie if it is named, and the instructor's key if that is given."""

    def __init__(self, port, name=None, key=None, address="127.0.0.1"):
        self.connection = http.client.HTTPConnection(address, port, timeout=60)
        self.headers = ({"Cookie": f"beliefnet={name}"} if name else {}) | ({"X-Room-Key": key} if key else {})

    def request(self, path, message=None, **headers):
        body = None if message is None else json.dumps(message)
        self.connection.request("POST" if body else "GET", path, body, self.headers | headers)
        self.response = self.connection.getresponse()
        content = self.response.read()
        return json.loads(content) if "json" in self.response.getheader("content-type", "") else content

    def steer(self, command, **fields):
        return self.request("/instructor/steer", {"command": command, **fields})

    def guess(self, typed, question=None):
        question = question or self.request("/state")["question"]
        return self.request("/guess", {"poll": question["poll"], "round": question["round"], "typed": typed})
