"""A mail server on loopback, which keeps what it is sent."""

import email.policy
import threading
from itertools import takewhile
from socketserver import StreamRequestHandler, TCPServer


class MailServer(TCPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Conversation)
        self.url = f"smtp://127.0.0.1:{self.server_address[1]}"
        self.messages = []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()


class Conversation(StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 Ready\r\n")
        for command in self.rfile:
            if command.upper().startswith(b"DATA"):
                self.wfile.write(b"354 Go on\r\n")
                text = b"".join(takewhile(lambda line: line != b".\r\n", self.rfile))
                self.server.messages.append(
                    email.message_from_bytes(text, policy=email.policy.SMTP)
                )
            self.wfile.write(b"250 OK\r\n")
