import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from mockarm.runner import toolchains
from mockarm.runner.environment import Target, redirected
from mockarm.server import Server

# Needs no provider, so a command takes a tenth of a second.
CONFIGURATION = """
variable "marker" { default = "emulated" }
resource "terraform_data" "it" { input = var.marker }
output "marker" { value = terraform_data.it.output }
"""


@pytest.fixture(scope="module")
def server():
    with Server() as server:
        yield server


class Project:
    """A user's folder, with a shell that is outside mockarm and one that is under it."""

    def __init__(self, folder, server):
        self.folder, self.server = folder, server
        folder.mkdir()
        self.write("main.tf", CONFIGURATION)
        self.env = {"HOME": str(folder.parent), "CHECKPOINT_DISABLE": "1"}
        self.use("terraform")

    def use(self, tool, version=None):
        """In scripts, $TF is the absolute path of this program."""
        program = toolchains.install(tool, version)
        self.env |= {"PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}", "TF": str(program)}

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def real(self, script):
        return self._shell(script, self.env, succeeds=True)

    def emulated(self, script, fresh=False, succeeds=True, toolchain=None):
        state = None if fresh else self.folder / ".mockarm"
        target = Target(self.server.url, self.server.ca)
        options = {"project": self.folder, "command": [script], "inherited": self.env, "toolchain": toolchain}
        with redirected(target, state=state, **options) as env:
            return self._shell(script, env, succeeds)

    def files(self, emulated=False):
        """Everything in the folder, with the content of files."""
        paths = {path.relative_to(self.folder): path for path in self.folder.rglob("*")}
        return {
            str(name): path.is_file() and not path.is_symlink() and path.read_bytes()
            for name, path in paths.items()
            if (name.parts[0] == ".mockarm") == emulated
        }

    def _shell(self, script, env, succeeds):
        done = subprocess.run(
            ["sh", "-ec", script], cwd=self.folder, env=env, text=True, input="", capture_output=True, timeout=300
        )
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        return done.stdout + done.stderr


@pytest.fixture
def project(tmp_path, server):
    return Project(tmp_path / "my project", server)


@pytest.fixture
def remote():
    """A state server for Terraform's http backend, which notes every connection."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if backend.state else 404)
            self.end_headers()
            self.wfile.write(backend.state)

        def do_POST(self):
            backend.state = self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    class Backend(HTTPServer):
        state, connections = b"", 0

        def verify_request(self, *_):
            self.connections += 1
            return True

    with Backend(("127.0.0.1", 0), Handler) as backend:
        backend.host = f"127.0.0.1:{backend.server_port}"
        backend.url = f"http://{backend.host}/state"
        threading.Thread(target=backend.serve_forever, args=(0.01,), daemon=True).start()
        yield backend
        backend.shutdown()
