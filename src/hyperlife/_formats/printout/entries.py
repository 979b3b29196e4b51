"""The entries of a printout, as regular expressions with a named group for each kind."""

import re

from ..._space import EDGES
from .marks import KEYS

VERSION = 2
VERSION_WORDS = "Printout from hyperlife, version"
SUMMARY_WORDS = "Too large to print."
BACKGROUND_WORDS = "Background: live, so # marks the dead cells"

_COUNT = r"[0-9]{1,100000}+"
NUMBER = rf"[-+]?{_COUNT}"
_CYCLE = r"(?:cycle|generation|gen|step|iteration|round)"
_AMOUNT = r"[0-9][0-9:.,]*+(?:e[-+]?[0-9]++)?"
_UNIT = r"[ ]?(?:(?:milli|micro|nano)?sec(?:ond)?s?|[mnuµμ]?s|min(?:ute)?s?|h(?:ours?)?|m)(?![a-z])"
_AXIS = rf"(?:[zw]|x[0-9]{{1,5}})[ ]*[=:][ ]*{NUMBER}"
_TOTAL = rf"[0-9]{{1,3}}(?:,[0-9]{{3}})++|{_COUNT}"
_ALIVE = r"(?:active|alive|live)"
_END = r"[.,;)\]]?(?!\S)"
_ENTRIES = {
    "row": rf"(?:(?P<y>{NUMBER})(?:[:|][ \t]*|[ \t]+(?:\|[ ]*)?))?"
    r"(?P<marks>[.#*o](?:[.#*o]++|(?:[ ][.#*o](?!\S))++)?)(?!\S)",
    "layer": rf"(?:layer[ ]+)?(?:{_AXIS}[,;]?[ ]*)??z[ ]*[=:][ ]*{NUMBER}(?:[,;]?[ ]*{_AXIS})*+:?"
    rf"|(?:layer|z)[ ]+(?P<z>{NUMBER}):?(?=[ ]*(?:\n|\Z))",
    "column": rf"x[ ]*=[ ]*(?P<x>{NUMBER})",
    "start": r"(?:starting[ ]condition|before[ ]any[ ]cycles|initial[ ]state)s?:?",
    "cycle": rf"(?:after[ ]+(?P<after>{_COUNT})[ ]+{_CYCLE}(?:s|\(s\))?"
    rf"|(?:after[ ]+)?{_CYCLE}[ ]*[:=#]?[ ]*(?P<nth>{_COUNT}))(?:[:,]|\.(?!\S)|[ ]-(?=[ ]))?",
    "total": rf"(?:total(?:[ ]active)?|{_ALIVE}|pop(?:ulation)?|(?<!.)(?:count|answer|result))"
    rf"(?:[ ](?:cells|cubes))?[ ]*[:=]?[ \t]*(?P<count>{_TOTAL}){_END}"
    rf"|(?P<counted>{_TOTAL})[ ](?:{_ALIVE}(?:[ ](?:cell|cube)s?)?|(?:cell|cube)s?[ ]{_ALIVE})"
    rf"{_END}(?![ ]*(?:[:=0-9]|cells|cubes|neighbo))",
    "time": rf"(?:[a-z]{{1,12}}[ ])?time(?:(?:[ ][a-z]{{1,12}}){{0,2}}[ ]{_CYCLE}[ ]{_COUNT}"
    rf"|[ ][a-z]{{1,12}})?[ ]*[:=][ \t]*{_AMOUNT}(?:{_UNIT}(?:[ ]?{_AMOUNT}{_UNIT})*+)?"
    rf"|(?:took[ ])?{_AMOUNT}{_UNIT}(?!\S)",
    "version": rf"{VERSION_WORDS}[ ](?P<edition>[0-9]{{1,9}})",
    "rule": r"rule:[ ]*(?P<rule_text>\S+)",
    "board": rf"board:[ ]*(?P<size>(?:{_COUNT}|inf)(?:x(?:{_COUNT}|inf))*+),[ ]*"
    rf"(?P<edges>{'|'.join(EDGES[1:])})[ ]edges(?:,[ ](?P<twist>[xy])[ ]reversed)?"
    rf"(?:,[ ](?P<shifted>[xy])[ ]shifted[ ](?P<shift>{NUMBER}))?",
    "background": BACKGROUND_WORDS,
    "key": "|".join(f"(?P<key{width}>{re.escape(key)})" for width, key in KEYS.items()),
    "dimensions": r"dimensions:[ ]*(?P<axes>[0-9]{1,9})(?!\S)",
    "summary": rf"{SUMMARY_WORDS}(?s:.*?)(?=time:|total[ ]active|\Z)",
    "number": rf"{NUMBER}(?!\S)",
    "word": r"[(\[](?![.#])|\S+",
}
ENTRY = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _ENTRIES.items())
# Under a key, a row is a line of its own, since its marks may look like numbers or words.
STATES_OR_ENTRY = (
    rf"(?P<states>(?<![^\n])[ \t]*+(?:(?P<state_y>{NUMBER})[ \t]++(?=\S))?"
    rf"(?P<state_marks>[.#0-9A-Z]++)[ \t]*+(?![^\n]))|{ENTRY}"
)
