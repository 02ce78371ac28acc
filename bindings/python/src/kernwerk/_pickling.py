"""The version of a pickled object's state. What one release has pickled opens in every later one."""

from typing import Any

VERSION = 1
VERSION_KEY = "kernwerk_pickle"


def with_version(state: dict[str, Any]) -> dict[str, Any]:
    return {VERSION_KEY: VERSION, **state}


def without_version(state: dict[str, Any]) -> dict[str, Any]:
    if state[VERSION_KEY] > VERSION:
        raise ValueError(f"the pickle has version {state[VERSION_KEY]}, so it needs a later release of Kernwerk")
    return {name: value for name, value in state.items() if name != VERSION_KEY}
