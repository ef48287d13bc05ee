"""Someone who follows a page of the manual, saving its files and typing its commands."""

import shlex
import signal
import subprocess
from pathlib import Path
from string import Template

from tests.support.docs import DOCS, blocks
from tests.support.servers import eventually
from tools.local_daemon import LocalDaemon

SECRET = "Zq4-made-up-for-the-guides-81"


class Reader:
    """`cliq` runs in this process, `cliqd` replaces the one daemon, and `sh` does the rest."""

    def __init__(self, machine, hub, owner):
        self.machine, self.hub, self.owner = machine, hub, owner
        self.daemon, self.followed = None, {}

    def follow(self, name, *, replace={}, skip=(), refused=()):  # noqa: B006
        """Gives all that was printed. `skip` and `refused` list the starts of commands.

        A page that was followed before is not followed again, so others can build on it.
        """
        if name not in self.followed:
            printed = []
            for block in blocks(DOCS / f"{name}.md"):
                for old, new in replace.items():
                    block.text = block.text.replace(old, new)
                if block.saved_as:
                    self.machine.write(block.saved_as.removeprefix("~/"), block.text)
                elif block.language == "sh":
                    lines = (line for line in block.lines if not line.startswith(skip))
                    printed += [self.type(each, int(each.startswith(refused))) for each in lines]
            self.followed[name] = "".join(printed)
        return self.followed[name]

    def type(self, line, exits=0):
        """Gives what it printed. Whatever asks for a secret gets `SECRET`."""
        expanded = Template(line).safe_substitute(self.machine.env)
        program, *words = shlex.split(expanded, comments=True)
        if program == "cliqd":
            return self._restart_daemon(words)
        if program == "export":
            self.machine.env.update(word.split("=", 1) for word in words)
            return ""
        if program == "cliq":
            done = self._cliq(words)
        else:
            done = subprocess.run(
                ["sh", "-c", line],
                cwd=self.machine.folder,
                env=self.machine.env,
                capture_output=True,
                text=True,
            )
        printed = done.stdout + done.stderr
        assert done.returncode == exits, f"{line}\n{printed}"
        assert SECRET not in printed
        eventually(lambda: not any(map(self.runs, ("queued", "running"))))
        return printed

    def runs(self, state):
        return self.owner.data("runs/get", state=state)["items"]

    def stop(self):
        if self.daemon:
            self.daemon.stop()

    def _cliq(self, words):
        stdin, target = SECRET, None
        if words[-2:-1] == ["<"]:
            *words, _, source = words
            stdin = (self.machine.folder / source).read_text()
        elif words[-2:-1] == [">"]:
            *words, _, target = words
        done = self.machine.run(*words, stdin=stdin, exits=None)
        if target:
            self.machine.write(target, done.stdout)
        if words[:2] == ["agent", "register"] and self.daemon:
            self._await_agent(Path(words[2]).name)
        return done

    def _restart_daemon(self, words):
        self.stop()
        self.daemon = LocalDaemon(self.machine.env, *words)
        self.daemon.start()
        return ""

    def _await_agent(self, name):
        """A person would type for longer than the daemon takes to notice a new agent."""
        if (self.machine.home / "agents" / name).exists():
            self.daemon.process.send_signal(signal.SIGHUP)
            eventually(lambda: repr(name) in str(self.owner.data("daemons/get")))
