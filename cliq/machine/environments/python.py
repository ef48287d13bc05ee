"""A Python agent's dependencies, from its requirements.txt and its PEP 723 block."""

import codecs
import platform
import re
import sys
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from importlib import metadata
from pathlib import Path
from urllib.parse import unquote

import uv
from packaging.requirements import Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name
from pydantic import BaseModel, Field, ValidationError

from cliq.core.errors import CliqError
from cliq.machine.environments.recipes import Recipe, Step, content_of, key_of, nearest, read_bytes
from cliq.protocol.fields import first_fault

INTERPRETER = "bin/python"

_SDK = Path(__file__).parents[2] / "sdk"
# The SDK is linked in, and whatever an index has under these names is not ours.
_OWN_NAMES = ("cliq-client", "cliq-hub")
_SDK_NEEDS = ">=3.11"
_BLOCK = re.compile(r"^# /// script[ \t]*\n((?:#(?: .*)?\n)+)# ///[ \t]*$", re.MULTILINE)
_COMMENT = re.compile(r"(^|\s)#.*")
_OPTION = re.compile(r"(--[a-z-]+|-[a-z])[\s=]*(.*)")
_SOURCE_PATH = re.compile(r"""\bpath\s*=\s*["']([^"']+)""")


class _Script(BaseModel, defer_build=True):
    dependencies: list[str] = []
    requires_python: str = Field(default="", alias="requires-python")


@dataclass
class _Wants:
    """All that an agent asks for. uv reads the same files, so a line is only understood here
    as far as it takes to tell whether a build is needed, and which files it depends on."""

    folder: Path  # from which relative paths start
    sources: list[Path] = field(default_factory=list)  # for uv to read
    texts: list[str] = field(default_factory=list)
    packages: list[str] = field(default_factory=list)
    paths: list[Path] = field(default_factory=list)  # of local packages
    python: SpecifierSet = field(default_factory=SpecifierSet)
    _seen: set[Path] = field(default_factory=set)

    def read_script(self, entry: Path) -> None:
        if not (found := _BLOCK.search(_text_of(entry))):
            return
        if not (found[0].startswith("# /// script\n") and found[0].endswith("///")):
            message = f"A `# ///` line in {entry} ends in a space, so no installer reads the block."
            raise CliqError(message, "Remove the space.")
        block = "\n".join(line[2:] for line in found[1].splitlines())
        try:
            script = _Script.model_validate(tomllib.loads(block))
            self.python = SpecifierSet(script.requires_python)
        except (tomllib.TOMLDecodeError, InvalidSpecifier, ValidationError) as error:
            cause = first_fault(error) if isinstance(error, ValidationError) else f"{error}."
            raise CliqError(f"The `script` block of {entry} is not valid. {cause}") from None
        self.sources.append(entry)
        self.texts.append(block)
        self.paths += (entry.parent / path for path in _SOURCE_PATH.findall(block))
        for line in script.dependencies:
            self._add_package(line)

    def read_list(self, file: Path, *, is_installed: bool = True) -> None:
        if file in self._seen:
            return
        self._seen.add(file)
        self.texts.append(text := _text_of(file))
        lines = (_COMMENT.sub("", line).strip() for line in text.replace("\\\n", " ").split("\n"))
        for line in filter(None, lines):
            option, value = found.groups() if (found := _OPTION.fullmatch(line)) else ("", line)
            is_included = option in ("-r", "--requirement")
            if option in ("-f", "--find-links"):
                self._add_path(value, file.parent)
            elif (is_included or option in ("-c", "--constraint")) and "://" not in value:
                other = (file.parent / value.strip("\"'")).resolve()
                self.read_list(other, is_installed=is_installed and is_included)
            elif is_installed and (is_included or option in ("", "-e", "--editable")):
                self._add_package(value.partition(" --")[0])

    def _add_package(self, line: str) -> None:
        self.packages.append(line)
        place = re.sub(r"^[^@/]*@\s*|(\[.*\])?\s*(;.*)?$", "", line)
        if "/" in place or place.startswith(".") or place.endswith((".whl", ".tar.gz", ".zip")):
            self._add_path(place, self.folder)

    def _add_path(self, place: str, start: Path) -> None:
        place = unquote(re.sub("^file:(//)?", "", place.strip("\"'")))
        self.paths.append(start / place.replace("${PROJECT_ROOT}", str(self.folder)))

    @property
    def fits_this_python(self) -> bool:
        return self.python.contains(platform.python_version(), prereleases=True)


def recipes_for(entry: Path, folders: Sequence[Path]) -> list[Recipe]:
    if entry.suffix != ".py":
        return []
    listed = nearest("requirements.txt", folders)
    wants = _Wants(listed.parent if listed else entry.parent)
    wants.read_script(entry)
    if listed:
        wants.sources.append(listed)
        wants.read_list(listed)
    # Then it runs as it did before there were builds, with whatever else it imports.
    if wants.fits_this_python and all(map(_is_installed, wants.packages)):
        return []
    local = [content_of(path, skipping=("build", "venv")) for path in wants.paths]
    key = key_of("python", sys.base_prefix, sys.version, str(_SDK), wants.texts, local)
    return [Recipe(key, INTERPRETER, partial(_steps, wants), wants.texts)]


def _steps(wants: _Wants, target: Path) -> Iterator[Step]:
    program = [uv.find_uv_bin(), "--quiet", "--color=never"]
    python = sys.executable if wants.fits_this_python else str(wants.python & _SDK_NEEDS)
    yield Step(
        [*program, "venv", "--no-project", "--relocatable", f"--python={python}", str(target)],
        wants.folder,
    )
    (excluded := target / "excluded.txt").write_text("\n".join(_OWN_NAMES))
    options = [f"--python={target}", "--excludes", str(excluded), "--no-editable"]
    # uv would keep its build of a local folder until that folder's pyproject.toml changed.
    options += ["--reinstall"] if any(map(_is_project, wants.paths)) else []
    options += (f"--requirements={source}" for source in wants.sources)
    yield Step([*program, "pip", "install", "--compile-bytecode", *options], wants.folder)
    # The SDK needs only the standard library, so nothing else of the client comes with it.
    package = next(target.glob("lib/*/site-packages")) / "cliq"
    package.mkdir(exist_ok=True)
    (package / "__init__.py").touch()
    (package / "sdk").symlink_to(_SDK)


def _is_project(path: Path) -> bool:
    return any(nearest(name, [path]) for name in ("pyproject.toml", "setup.py"))


def _is_installed(line: str, extra: str = "", via: tuple[str, ...] = ()) -> bool:
    """Whether this Python has it, and what its extras add."""
    try:
        wanted = Requirement(line)
        is_moot = wanted.marker and not wanted.marker.evaluate({"extra": extra})
        if is_moot or line in via or canonicalize_name(wanted.name) in _OWN_NAMES:
            return True
        held = metadata.distribution(wanted.name)
        if wanted.url or not wanted.specifier.contains(held.version, prereleases=True):
            return False
    except (ValueError, metadata.PackageNotFoundError):
        return False
    more = ((each, name) for name in wanted.extras for each in held.requires or ())
    return all(_is_installed(each, name, (*via, line)) for each, name in more)


def _text_of(path: Path) -> str:
    """PowerShell writes `pip freeze > requirements.txt` as UTF-16."""
    content = read_bytes(path)
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return re.sub(r"\r\n?", "\n", content.decode("utf-16" if is_wide else "utf-8-sig", "replace"))
