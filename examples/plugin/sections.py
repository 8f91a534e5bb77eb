"""JSON whose keys know their lines, and are taken one by one so that none is overlooked."""

import json
import re
from collections.abc import Iterator
from typing import Any, TypeVar

T = TypeVar("T")
STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
KINDS = {str: "a string", int: "a whole number from 0", list: "a list", dict: "an object"}


class Refusal(Exception):
    """Why a file is not read, in the fields of a Diagnostic."""

    def __init__(self, code: str, message: str, hint: str, **place: Any) -> None:
        self.fields = {"code": code, "message": message, "hint": hint, **place}


class Section:
    """One object of the file."""

    def __init__(self, values: dict[str, Any], path: str, lines: dict[str, int]) -> None:
        self.values, self.path, self.lines = values, path, lines
        self.children: list[Section] = []

    def path_of(self, key: str) -> str:
        return f"{self.path}.{key}".lstrip(".")

    def place(self, key: str) -> dict[str, Any]:
        """The key's `path` and `line`. A key that is missing has the line of its section."""
        path = self.path_of(key)
        return {"path": path, "line": self.lines.get(path, self.lines.get(self.path, 1))}

    def refusal(self, key: str, message: str, hint: str, code: str = "UNSUPPORTED") -> Refusal:
        return Refusal(code, message, hint, **self.place(key))

    def take(self, key: str, default: T) -> T:
        """Removes the key. Its value must be null or of the default's type."""
        value: T | None = self.values.pop(key, None)
        if value is None:
            return default
        if type(value) is not type(default) or (isinstance(value, int) and not 0 <= value < 2**31):
            raise self.refusal(key, f"the value is not {KINDS[type(default)]}",
                               "see Nomad's JSON job specification", "WRONG_TYPE")
        return value

    def section(self, key: str) -> "Section":
        self.children.append(Section(self.take(key, {}), self.path_of(key), self.lines))
        return self.children[-1]

    def only_item(self, key: str) -> "Section":
        items: list[Any] = self.take(key, [])
        if len(items) != 1:
            raise self.refusal(key, f"the list has {len(items)} items", "give exactly one")
        self.values[f"{key}[0]"] = items[0]
        return self.section(f"{key}[0]")

    def leftovers(self) -> Iterator[Refusal]:
        """One for each key that was not taken. `nomad job run -output` prints unset ones too."""
        for key, value in self.values.items():
            if value not in (None, False, "", []):
                yield self.refusal(key, "this key is not supported", "remove it")
        for child in self.children:
            yield from child.leftovers()


def without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(values := dict(pairs)) != len(pairs):
        raise ValueError("an object has the same key twice")
    return values


def lines_of_keys(value: Any, path: str, string_lines: Iterator[int]) -> Iterator[tuple[str, int]]:
    """Walks the value in the order of its text. `string_lines` has the line of each string."""
    if isinstance(value, str):
        next(string_lines)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from lines_of_keys(item, f"{path}[{index}]", string_lines)
    elif isinstance(value, dict):
        for position, (key, item) in enumerate(value.items()):
            line, below = next(string_lines), f"{path}.{key}".lstrip(".")
            if position == 0:
                yield path, line  # A list's item starts where its first key does.
            yield from lines_of_keys(item, below, string_lines)
            yield below, line


def parse(text: str) -> Section:
    string_lines = (number for number, line in enumerate(text.split("\n"), start=1)
                    for _ in STRING.finditer(line))
    try:
        values = json.loads(text, object_pairs_hook=without_duplicates)
        # Python also reads NaN, endless numbers and halves of surrogate pairs. A Job holds none.
        json.dumps(json.loads(text, parse_int=float), allow_nan=False, ensure_ascii=False).encode()
        if not isinstance(values, dict):
            raise ValueError("it is not an object")
        return Section(values, "", dict(lines_of_keys(values, "", string_lines)))
    except (ValueError, RecursionError) as fault:
        raise Refusal("SYNTAX_ERROR", f"the file is not a job in JSON: {fault}",
                      "mend it; `nomad job run -output` turns HCL into JSON",
                      line=getattr(fault, "lineno", 0)) from fault
