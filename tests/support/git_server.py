"""A git host on loopback: git's own HTTP backend, behind TLS with a certificate of its own."""

import ipaddress
import os
import shutil
import ssl
import subprocess
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

ENV = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}


class GitServer(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Backend)
        self.folder, self.certificate = folder, folder / "host.pem"
        self.host = f"127.0.0.1:{self.server_port}"
        self.requests, self.closing = [], threading.Event()
        self.certificate.write_bytes(self_signed())
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.certificate)
        self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *exception):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def url(self, name):
        return f"https://{self.host}/{name}"

    def git(self, name, *arguments):
        who = ["-c", "user.name=Tests", "-c", "user.email=tests@example.test"]
        command = ["git", "-C", self.folder / name, *who, *arguments]
        return subprocess.check_output(command, env=ENV, text=True).strip()

    def publish(self, name, files):
        """Commit these files, and no others, to a repository. A path stands for a link to it."""
        home = self.folder / name
        home.mkdir(exist_ok=True)
        for entry in (entry for entry in home.iterdir() if entry.name != ".git"):
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
        for path, content in files.items():
            (home / path).parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, os.PathLike):
                (home / path).symlink_to(content)
            else:
                (home / path).write_bytes(content.encode() if isinstance(content, str) else content)
        self.git(name, "init", "-qb", "main")
        self.git(name, "add", "-A")
        self.git(name, "commit", "-qm", "Publish", "--allow-empty")
        return self.git(name, "rev-parse", "HEAD")


class Backend(BaseHTTPRequestHandler):
    """`/slow` never answers, and `/moved/x` redirects to `/x`."""

    def do_GET(self):
        self.server.requests.append(self.path)
        if self.path.startswith("/slow/"):
            self.server.closing.wait()
        elif self.path.startswith("/moved/"):
            self.answer(f"Status: 302 Found\r\nLocation: {self.path[6:]}\r\n\r\n".encode())
        else:
            path, _, query = self.path.partition("?")
            env = {
                **ENV,
                "GIT_PROJECT_ROOT": str(self.server.folder),
                "GIT_HTTP_EXPORT_ALL": "1",
                "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
                "REQUEST_METHOD": self.command,
                "PATH_INFO": path,
                "QUERY_STRING": query,
                "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            }
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            done = subprocess.run(["git", "http-backend"], env=env, input=body, capture_output=True)
            self.answer(done.stdout)

    def do_POST(self):
        self.do_GET()

    def answer(self, output):
        head, _, body = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
        self.send_response(int(headers.pop("Status", "200")[:3]))
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


def self_signed():
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=127.0.0.1")
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    day = timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(address, critical=False)
        .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
        .sign(key, hashes.SHA256())
    )
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    return certificate.public_bytes(pem) + private


def trust(server, settings, monkeypatch):
    """Have the Hub in this process clone from the server."""
    settings.GIT_HOSTS = [server.host]
    monkeypatch.setenv("GIT_SSL_CAINFO", str(server.certificate))
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "127.0.0.1")
    server.requests.clear()
    return server
