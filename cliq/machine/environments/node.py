"""A Node agent's dependencies, which npm installs in a copy of its package.json."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from glob import escape, glob
from itertools import product
from pathlib import Path
from typing import Any

from cliq.core.errors import CliqError
from cliq.machine import files
from cliq.machine.environments.recipes import Recipe, Step, content_of, key_of, nearest, read_bytes

MODULES = "node_modules"

_SDKS = ("@getcliqio/cliq-sdk", "@cendriix/sdk")  # the hook supplies them
_COMPILER = Path(__file__).with_name("typescript")  # a package that depends on one
_NEEDED = ("dependencies", "optionalDependencies", "peerDependencies")
_LISTS = (*_NEEDED, "devDependencies")
_LOCKS = ("npm-shrinkwrap.json", "package-lock.json")
_OTHER_LOCKS = {
    "yarn.lock": "yarn",
    "pnpm-lock.yaml": "pnpm",
    "bun.lock": "bun",
    "bun.lockb": "bun",
}
_GIT = shutil.ignore_patterns(".git")
_OPTIONS = ("--omit=dev", "--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error")


def is_typescript(entry: Path) -> bool:
    """An executable with a `#!` line has chosen its own runtime."""
    if entry.suffix not in (".ts", ".mts"):
        return False
    return not (os.access(entry, os.X_OK) and read_bytes(entry).startswith(b"#!"))


def runs_on_node(entry: Path) -> bool:
    return entry.suffix in (".js", ".mjs", ".cjs") or is_typescript(entry)


def compiler_for(entry: Path) -> list[Recipe]:
    return _Package(_COMPILER).recipes(entry) if is_typescript(entry) else []


def recipes_for(entry: Path, folders: Sequence[Path]) -> list[Recipe]:
    file = nearest("package.json", folders) if runs_on_node(entry) else None
    return _Package(file.parent).recipes(entry) if file else []


@dataclass(frozen=True)
class _Package:
    folder: Path

    @cached_property
    def content(self) -> dict[str, Any]:
        file = self.folder / "package.json"
        content = _read_object(file)
        for name in _LISTS:
            if not isinstance(content.get(name) or {}, dict):
                raise CliqError(f"`{name}` in {file} must be an object.")
        # Its own scripts are left out too, since they would miss its sources.
        return _without_sdk(content) | {"scripts": {}}

    @cached_property
    def lock(self) -> Path | None:
        return next(filter(None, (nearest(name, [self.folder]) for name in _LOCKS)), None)

    @cached_property
    def local_packages(self) -> list[Path]:
        """Those that it names by a path, and those that they name."""
        found, waiting = (
            dict[Path, None](),
            list(self._named_paths(_LISTS if self.lock else _NEEDED)),
        )
        while waiting:
            if (path := waiting.pop()) not in found and path.exists():
                found[path] = None
                if (path / "package.json").is_file():
                    waiting += _Package(path)._named_paths(_NEEDED)
        return list(found)

    def recipes(self, entry: Path) -> list[Recipe]:
        program = shutil.which("node")
        if program is None or self._is_installed_for(entry):
            return []
        configs = (self.folder / ".npmrc", files.expand("~/.npmrc"))
        texts = [read_bytes(f).decode(errors="replace") if f.is_file() else "" for f in configs]
        texts.append(json.dumps(self.content))
        sources = [content_of(path) for path in (self.lock, *self.local_packages) if path]
        abi = _abi_of(Path(program).resolve(), Path(program).stat().st_mtime_ns)
        key = key_of("node", abi, texts[0], self._installed_part, self._other_tool, sources)
        return [Recipe(key, MODULES, self._steps, texts)]

    def _is_installed_for(self, entry: Path) -> bool:
        """Whether Node finds them all by itself, because the author has installed them."""
        places = [folder / MODULES for folder in entry.resolve().parents]
        optional = self.content["optionalDependencies"]
        names = [name for name in self.content["dependencies"] if name not in optional]
        return all(any(os.path.exists(place / name) for place in places) for name in names)  # noqa: PTH110

    @property
    def _installed_part(self) -> list[Any]:
        return [self.content.get(name) for name in (*_LISTS, "overrides", "workspaces")]

    @property
    def _other_tool(self) -> str | None:
        found = (tool for name, tool in _OTHER_LOCKS.items() if (self.folder / name).is_file())
        return None if self.lock else next(found, None)

    def _named_paths(self, lists: Sequence[str]) -> Iterator[Path]:
        for name in lists:
            for wanted in map(str, self.content[name].values()):
                if wanted.startswith(("file:", "./", "../", "/")):
                    yield Path(os.path.normpath(self.folder / wanted.removeprefix("file:")))
        patterns = self.content.get("workspaces")
        for pattern in patterns if isinstance(patterns, list) else ():
            yield from map(Path, glob(os.path.normpath(f"{escape(str(self.folder))}/{pattern}")))  # noqa: PTH207

    def _steps(self, target: Path) -> Iterator[Step]:
        if tool := self._other_tool:
            message = f"npm cannot follow the lock file of {tool}."
            raise CliqError(message, f"Run `{tool} install` in {self.folder}.")
        copy = self._copy_to(target / "source")
        # Without a lock file, a local folder's own dependencies come only with --install-links.
        verb = ["ci"] if self.lock else ["install", "--install-links"]
        try:
            yield Step(["npm", *verb, *_OPTIONS, "--no-color", "--logs-max=0"], copy)
        finally:
            (copy / ".npmrc").unlink(missing_ok=True)
        (copy / MODULES).mkdir(exist_ok=True)
        (target / MODULES).symlink_to((copy / MODULES).relative_to(target))

    def _copy_to(self, root: Path) -> Path:
        """With its local packages at the same relative paths, which the lock file has too."""
        common = os.path.commonpath([self.folder, *self.local_packages])
        copy = root / self.folder.relative_to(common)
        copy.mkdir(parents=True)
        for path in (*self.local_packages, self.folder / ".npmrc"):
            place = root / path.relative_to(common)
            place.parent.mkdir(parents=True, exist_ok=True)
            if path.is_dir():
                shutil.copytree(
                    path, place, ignore=_GIT, ignore_dangling_symlinks=True, dirs_exist_ok=True
                )
            elif path.exists():
                shutil.copyfile(path, place)
        # npm resolves even what it is told to omit, unless a lock file has done so.
        content = self.content if self.lock else self.content | {"devDependencies": {}}
        (copy / "package.json").write_text(json.dumps(content))
        if self.lock:
            (copy / self.lock.name).write_text(json.dumps(_lock_without_sdk(self.lock)))
        return copy


def _without_sdk(package: dict[str, Any]) -> dict[str, Any]:
    lists = {name: dict(package.get(name) or {}) for name in _LISTS}
    for listed, sdk in product(lists.values(), _SDKS):
        listed.pop(sdk, None)
    return package | lists


def _lock_without_sdk(file: Path) -> dict[str, Any]:
    lock = _read_object(file)
    for name, folder in (("packages", f"{MODULES}/"), ("dependencies", "")):
        sdks = tuple(f"{folder}{sdk}/" for sdk in _SDKS)
        if isinstance(entries := lock.get(name), dict):
            lock[name] = {k: v for k, v in entries.items() if not f"{k}/".startswith(sdks)}
    return lock


def _read_object(file: Path) -> dict[str, Any]:
    try:
        content = json.loads(read_bytes(file))
    except (ValueError, RecursionError) as error:
        raise CliqError(f"{file} is not valid JSON: {error}.") from None
    if not isinstance(content, dict):
        raise CliqError(f"{file} must hold a JSON object.")
    return content


@lru_cache(8)
def _abi_of(program: Path, _changed: int) -> bytes:
    """A native add-on works only with the kind of Node that it was built for."""
    command = ["node", "--print", "process.versions.modules + process.arch"]
    try:
        return subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=10
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        raise CliqError(f"{program} does not start.") from None
