"""Tells one build of the package from another, even where both have the same version number."""

import hashlib
from functools import cache
from pathlib import Path

VERSION = "2.0.0"
_PACKAGE = Path(__file__).parents[1]


@cache
def source_hash(*patterns: str) -> str:
    """A hash of the package's files that match the patterns. Line endings do not count."""
    sources = [path for pattern in patterns for path in sorted(_PACKAGE.glob(pattern), key=Path.as_posix)]
    return hashlib.sha256(b"".join(path.read_bytes().replace(b"\r", b"") for path in sources)).hexdigest()[:12]
