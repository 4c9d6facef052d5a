"""Settings as words, and plain data as a hash."""

import hashlib
import json
from typing import Any, TypeAlias

Settings: TypeAlias = dict[str, Any]


def digest(*parts: Any) -> str:
    """A name for plain data that is the same on every machine."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:20]


def word_value(value: Any, digits: int = 17) -> str:
    """A setting as it would be written in a config."""
    if isinstance(value, float):
        return repr(float(f"{value:.{digits}g}")).removesuffix(".0")
    if isinstance(value, tuple | list):
        return f"[{', '.join(word_value(item, digits) for item in value)}]"
    return "none" if value is None else str(value).lower() if type(value) is bool else str(value)


def with_settings(name: str, settings: Settings, digits: int = 17) -> str:
    """A name followed by the settings that tell it from its siblings."""
    words = ", ".join(f"{key}={word_value(value, digits)}" for key, value in settings.items())
    return f"{name} ({words})" if words else name
