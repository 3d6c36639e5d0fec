"""Looking inside an object that may misbehave in any way."""

from collections.abc import Mapping
from typing import Any


def attribute(source: object, name: str, kind: type = object) -> Any:
    """An attribute if it is of that kind, else None. A property that raises counts as absent."""
    try:
        value = getattr(source, name, None)
    except (Exception, SystemExit):
        return None
    return value if isinstance(value, kind) else None


def lookup(source: object, path: str) -> Any:
    """What a dotted path of attributes, keys and list positions leads to, else None."""
    try:
        for name in path.split("."):
            if source is None:
                break
            if isinstance(source, Mapping):
                source = source.get(name)
            else:
                source = source[int(name)] if isinstance(source, list) else getattr(source, name, None)
    except (Exception, SystemExit):
        return None
    return source
