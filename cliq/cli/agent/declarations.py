"""`cliq agent types`."""

import json
from importlib.resources import files as package_files
from pathlib import Path
from typing import NamedTuple

from cliq.core.errors import CliqError
from cliq.machine import files
from cliq.terminal import output


class Types(NamedTuple):
    package: str
    source: str  # in `cliq/sdk/`
    file: str

    @property
    def paths(self) -> dict[str, list[str]]:
        return {self.package: [f"./{self.file}"]}


CLIQ = Types("@getcliqio/cliq-sdk", "index.d.mts", "cliq-sdk.d.mts")
CENDRIIX = Types("@cendriix/sdk", "cendriix.d.mts", "cendriix-sdk.d.mts")

_CONFIG = "tsconfig.json"
# As the daemon loads an agent: every file is a module, and is compiled by itself.
_OPTIONS = {
    "target": "es2022",
    "module": "esnext",
    "moduleResolution": "bundler",
    "isolatedModules": True,
    "allowImportingTsExtensions": True,
    "allowJs": True,
    "strict": True,
    "noEmit": True,
}


def add(place: str, types: Types, *, as_json: bool) -> None:
    folder = files.expand(place)
    if not folder.is_dir():
        raise CliqError(f"{folder} is not a folder.", "Give the folder of a Node agent.")
    is_configured = write(folder, types)
    if as_json:
        output.show_json({"path": str(folder / types.file), "configured": is_configured})
        return
    output.say(f"Wrote {folder / types.file}.")
    if not is_configured:
        output.say(f"Add this to the `compilerOptions` of {folder / _CONFIG}:")
        output.say(f'  "paths": {json.dumps(types.paths)}')


def write(folder: Path, types: Types = CLIQ) -> bool:
    """Whether the folder's tsconfig.json points at them. One that is there is never changed."""
    (folder / types.file).write_bytes((package_files("cliq.sdk") / types.source).read_bytes())
    if not (config := folder / _CONFIG).exists():
        options = _OPTIONS | {"paths": types.paths}
        config.write_text(json.dumps({"compilerOptions": options}, indent=2) + "\n")
    return types.file in files.read_text(config)
