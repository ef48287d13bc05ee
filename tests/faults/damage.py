"""Damaging good input, as text and as data, by a seeded generator."""

from copy import deepcopy

import yaml

from tools.faults.fuzzing import AWKWARD, places_in

_PIECES = [
    *"{}[]()<>\"'`\\/#*&!|%@$:;,.-=?+~ \t\n\r\0\x1b\x85\u2028\ufeff\ud800²٣İß😀",
    *("{{", "}}", "${", "${{", "---\n", "```", "/*", "//", '"""', "\\u{", "\\ud800", "\\x", ".."),
    *("&a ", "*a", "<<: ", "!!binary ", "1e999", "-0", "0x", "9" * 5000, "null", "http://[", "*/0"),
]


def damaged_text(text, random):
    for _ in range(random.choice((1, 1, 2, 4))):
        start = random.randint(0, len(text))
        end = start + random.choice((0, 0, 1, 3, 12, 80))
        piece, other = random.choice(_PIECES), random.randint(0, len(text))
        middle = random.choice(
            ("", piece, piece, piece[:4] * 1500, text[start:end] * 300, text[other : other + 30])
        )
        text = text[:start] + middle + (text[end:] if random.random() < 0.95 else "")
    return text


def damaged_value(value, random):
    value = deepcopy(value)
    for _ in range(random.choice((1, 1, 2))):
        if not (places := list(places_in(value))):
            break
        (holder, key), (other, other_key) = random.choice(places), random.choice(places)
        match random.randrange(5):
            case 0:
                del holder[key]
            case 1:
                holder[key] = deepcopy(other[other_key])
            case 2 | 3 if isinstance(holder[key], str):
                holder[key] = damaged_text(holder[key], random)
            case _:
                holder[key] = random.choice(AWKWARD[:-1])
                break
    return value


def damaged_document(text, random):
    """Damaged text seldom gets past YAML or JSON, so most of the damage is to the values."""
    if random.random() < 0.3:
        return damaged_text(text, random)
    try:
        value = yaml.load(text, yaml.CSafeLoader)
    except yaml.YAMLError:
        value = None
    if not isinstance(value, dict):
        return damaged_text(text, random)
    return yaml.safe_dump(damaged_value(value, random), sort_keys=False)
