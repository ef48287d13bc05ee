"""Packing this Hub's own `cliq/` folder as a wheel."""

import base64
import hashlib
import io
import stat
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cliq
from cliq.core.release import VERSION

# All that `cliq/` may import. The Hub depends on each of them too.
REQUIREMENTS = (
    "ada-url>=1.25",
    "ahocorasick-rs>=1.0",
    "anyio>=4.10",
    "beautifulsoup4>=4.13",
    "certifi>=2024.2",
    "genai-prices>=0.0.40",
    "h11>=0.16",
    "httpcore>=1",
    "httpx>=0.28",
    "httpx2>=2.10",
    "json5>=0.12",
    "jsonschema>=4.23",
    "lm15>=1.5,<2",
    "markdownify>=1.1",
    "marklassian>=0.3",
    "mcp>=2.4,<3",
    "mistune>=3.1",
    "packaging>=24",
    "pydantic>=2.12",
    "pyjwt[crypto]>=2.10",
    "pyyaml>=6.0",
    "rapidfuzz>=3.9",
    "referencing>=0.35",
    "regress>=2025.5",
    "rich>=13.9",
    "semver>=3.0",
    "socksio>=1.0",
    "truststore>=0.10",
    "typer>=0.29",
    "uv>=0.10",
)
SCRIPTS = {"cliq": "cliq.cli:main", "cliqd": "cliq.daemon.cli:main"}
FILE_NAME = f"cliq_client-{VERSION}-py3-none-any.whl"

_DIST_INFO = f"cliq_client-{VERSION}.dist-info"
# Anyone may download the wheel, so whatever else lies about in a clone stays out of it.
_SUFFIXES = {".py", ".typed", ".mjs", ".mts", ".json", ".yml", ".md", ".toml"}


@dataclass(frozen=True)
class Wheel:
    content: bytes
    sha256: str


@cache
def client_wheel() -> Wheel:
    return build_wheel(Path(cliq.__file__).parent)


def build_wheel(package: Path) -> Wheel:
    """The same files give the same bytes on any machine, so every process gives one hash."""
    files = _sources(package) | _metadata()
    record = f"{_DIST_INFO}/RECORD"
    files[record] = _lines([*(_record_line(*file) for file in files.items()), f"{record},,"])
    buffer = io.BytesIO()
    # Not compressed, since what deflate writes depends on the machine's zlib.
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)  # dated 1980, not now
            entry.external_attr = (stat.S_IFREG | 0o644) << 16
            archive.writestr(entry, content)
    return Wheel(buffer.getvalue(), hashlib.sha256(buffer.getvalue()).hexdigest())


def _sources(package: Path) -> dict[str, bytes]:
    return {
        f"cliq/{path.relative_to(package).as_posix()}": path.read_bytes()
        for path in sorted(package.rglob("[!.]*"))
        if path.suffix in _SUFFIXES
    }


def _metadata() -> dict[str, bytes]:
    files = {
        "METADATA": [
            "Metadata-Version: 2.1",
            "Name: cliq-client",
            f"Version: {VERSION}",
            "Summary: The cliq command, the cliqd daemon and the agent SDK",
            "Requires-Python: >=3.11",
            *(f"Requires-Dist: {requirement}" for requirement in REQUIREMENTS),
        ],
        "WHEEL": [
            "Wheel-Version: 1.0",
            "Generator: cliq-hub",
            "Root-Is-Purelib: true",
            "Tag: py3-none-any",
        ],
        "entry_points.txt": [
            "[console_scripts]",
            *(f"{name} = {target}" for name, target in SCRIPTS.items()),
        ],
    }
    return {f"{_DIST_INFO}/{name}": _lines(lines) for name, lines in files.items()}


def _record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
    return f"{name},sha256={digest},{len(content)}"


def _lines(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()
