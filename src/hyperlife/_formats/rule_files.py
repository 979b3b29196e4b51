"""Finds the rule file that a name stands for, and writes one that would not be found."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from .._base.errors import BadValueError
from .._base.files import AnyPath, replacing
from .._base.text import printable, quoted
from .._rules import Rule, UnknownRuleError, rule_from_file, source_of, transition_of
from .._rules.names import MAX_FILE_BYTES, NAME, did_you_mean, has_table, is_name, may_name_a_file
from .._text import decoding

if TYPE_CHECKING:  # it needs NumPy, and finding a rule does not
    from .._document import Document

# Before version 2.5, Golly kept a table or a tree alone in a file.
_SUFFIXES = (".rule", ".table", ".tree")
_INSTALLED = ("/usr/share/golly", "/usr/local/share/golly", "/Applications/Golly")


def with_rules(
    document: Document, rule: Rule | str | None, pattern: str | None
) -> tuple[Document, Rule | None]:
    """The document and the caller's rule, with the rule file found for whichever will run.

    `pattern` is the document's file. Only the caller's rule may be a path.
    """
    folder, own = None if pattern is None else Path(pattern).parent, document.rule
    if isinstance(rule, str):
        return document, _carried(own, rule) or find_rule(rule, folder)
    if rule is not None:
        return document, Rule(rule)
    if not (isinstance(own, str) and (found := _from_file(own, folder))):
        return document, None
    if document.size and is_name(own) and transition_of(Rule(own)).has_b0:
        raise BadValueError(
            f"{printable(own)} may be the built-in rule, whose board Golly inverts, or the rule "
            "file. Rename the file, or write out the rule."
        )
    return replace(document, rule=found), None


def find_rule(text: str, folder: Path | None = None) -> Rule:
    """A caller's rule: any notation or name, or a rule file's path."""
    try:
        return _from_file(text, folder) or Rule(text)
    except BadValueError:
        if os.path.isfile(text):
            return _read(Path(text), "")
        if path := re.fullmatch(r"(.*\.(?:rule|table|tree))(?::([^:]*))?", text, re.IGNORECASE):
            return _read(Path(path[1]), path[2] or "")
        raise


def keep_beside(rule: Rule, pattern: AnyPath) -> Path | None:
    """See that a saved pattern finds its rule by name. Returns the file written for that."""
    name, folder = str(rule), Path(pattern).parent
    with suppress(BadValueError):
        if _from_file(name, folder) == rule:
            return None
    path = folder / f"{name}.rule"
    if os.path.lexists(path) or path == Path(pattern) or not _may_be_a_file(name):
        raise BadValueError(
            f"{printable(os.fspath(pattern))} would keep only the name {quoted(name)}, which means "
            "another rule there. Use rle or hyperlife, which carry the rule file."
        )
    with replacing(path) as stream:
        stream.write(source_of(rule).encode())
    return path


def is_file_of(rule: Rule, path: AnyPath) -> bool:
    """Whether the path is one that the rule's name is looked for at."""
    return Path(path).name in (f"{rule}{suffix}" for suffix in _SUFFIXES)


def _may_be_a_file(name: str) -> bool:
    """A name is never a path. As in Golly, no file replaces a notation, or Life itself."""
    if not re.fullmatch(NAME, name) or name.lower().endswith(_SUFFIXES) or name.lower() == "life":
        return False
    if is_name(name):
        return True
    with suppress(UnknownRuleError):
        Rule(name)
        return False
    return True


def _carried(own: Rule | str | None, text: str) -> Rule | None:
    """The document's own rule file, if that is the one named."""
    name, _, suffix = text.partition(":")
    source = source_of(own) if isinstance(own, Rule) else own
    if not source or "@RULE" not in source:
        return None
    rule = rule_from_file(source, "The rule file", suffix)
    return rule if str(rule).partition(":")[0] == name else None


def _from_file(text: str, beside: Path | None) -> Rule | None:
    """The rule file that a name stands for, or None for a notation or a name that is built in."""
    name, _, suffix = (part.strip() for part in text.partition(":"))
    if is_name(name):
        return _look_for(name, suffix, _own_folders(beside)) if _may_be_a_file(name) else None
    try:
        Rule(text)
        return None
    except UnknownRuleError:
        if not _may_be_a_file(name):
            raise
    if found := _look_for(name, suffix, chain(_own_folders(beside), _installed_folders())):
        return found
    if not may_name_a_file(name):
        return Rule(text)  # which refuses it
    if beside is not None and os.path.isfile(passed_by := beside / f"{name}.rule"):
        raise UnknownRuleError(f"{printable(str(passed_by))} has neither a @TABLE nor a @TREE.")
    raise UnknownRuleError(
        f"The rule {quoted(name)} is not supported without its rule file.{did_you_mean(name)} Put "
        f"{printable(name)}.rule beside the pattern or in a folder of HYPERLIFE_RULES. Or write a "
        "rule like B3/S23, or one that `hyperlife rules` lists."
    )


def _look_for(name: str, suffix: str, folders: Iterable[Path | str]) -> Rule | None:
    """As in Golly, a file with only colours or icons is passed by."""
    for path in (Path(folder, name + ending) for folder in folders for ending in _SUFFIXES):
        if os.path.isfile(path) and (has_table(text := _text(path)) or "@RULE" not in text):
            return _read(path, suffix)
    return None


def _own_folders(beside: Path | None) -> Iterator[Path | str]:
    if beside is not None:
        yield beside
    yield from filter(None, os.environ.get("HYPERLIFE_RULES", "").split(os.pathsep))
    from platformdirs import user_data_path

    # Golly's folders for the user's rules.
    with suppress(RuntimeError):  # there is no home
        yield Path.home() / ".golly" / "Rules"
        yield user_data_path("Golly", appauthor=False, roaming=True) / "Rules"


def _installed_folders() -> Iterator[Path]:
    for program in filter(None, map(shutil.which, ("golly", "bgolly"))):
        yield Path(program).resolve().parent / "Rules"
    yield from (Path(home, "Rules") for home in _INSTALLED)


def _read(path: Path, suffix: str) -> Rule:
    text = _text(path)
    if path.suffix.lower() in _SUFFIXES[1:] and "@RULE" not in text:
        name = re.sub(r"[^-\w.+]", "_", path.stem)
        text = f"@RULE {name}\n@{path.suffix[1:].upper()}\n{text}"
        return rule_from_file(text, printable(str(path)), suffix, first_line=-1)
    if "@COLORS" not in text and "-" in path.stem:  # a family of rules may share its colours
        shared = path.with_name(f"{path.stem.rpartition('-')[0]}-shared.rule")
        if os.path.isfile(shared) and (colours := re.search(r"@COLORS[^@]*", _text(shared))):
            text += f"\n{colours[0]}"
    return rule_from_file(text, printable(str(path)), suffix)


def _text(path: Path) -> str:
    origin = printable(str(path))
    if os.path.isfile(path) and path.stat().st_size > MAX_FILE_BYTES:
        raise BadValueError(f"{origin} is past the limit of 16 MiB for a rule file.")
    return decoding.clean(decoding.decoded(decoding.file_bytes(path, origin), origin))
