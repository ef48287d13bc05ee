"""Clear Ideas' own runtime, and a Node that is new enough for it."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tests.support.programs import INSTALLED, program, require


@dataclass(frozen=True)
class Runtime:
    node: str
    folder: Path  # with the runner's package.json, and its node_modules

    @classmethod
    def installed(cls):
        folder = Path(INSTALLED).with_name("clearideas")
        require("Clear Ideas' runtime (make programs)", (folder / "node_modules").is_dir())
        return cls(program("node"), folder)

    def judge(self, cases):
        """What the runtime's own code says of each. See the oracle for the kinds of case."""
        script = Path(__file__).with_name("clearideas_oracle.mjs").read_text()
        done = subprocess.run(
            [self.node, "--input-type=module", "--eval", script],
            input=json.dumps(cases),
            cwd=self.folder,
            env={},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def path(self, scratch):
        """A PATH that has this Node first, but none of the programs beside it."""
        (scratch / "node").symlink_to(self.node)
        return f"{scratch}{os.pathsep}{os.environ['PATH']}"
