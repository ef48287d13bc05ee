"""Clear Ideas' own runtime, and a Node that is new enough for it."""

import os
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

    def path(self, scratch):
        """A PATH that has this Node first, but none of the programs beside it."""
        (scratch / "node").symlink_to(self.node)
        return f"{scratch}{os.pathsep}{os.environ['PATH']}"
