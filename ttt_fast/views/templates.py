"""The files in this package that are filled in, or included in one that is."""

import re
from collections.abc import Mapping
from importlib.resources import files


def text_of(path: str) -> str:
    return files(__package__).joinpath(path).read_text(encoding="utf-8")


def filled(template: str, values: Mapping[str, object]) -> str:
    """A field is written @name@. It takes one pass, so that a value that looks like a field stays as it is."""
    return re.sub(r"@([a-z]+)@", lambda field: str(values[field[1]]), text_of(template))
