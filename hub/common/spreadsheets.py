"""CSV in which a spreadsheet takes no text for a formula or a number."""

import csv
import io
import re
from collections.abc import Iterable

CSV_TYPE = "text/csv; charset=utf-8"
BYTE_ORDER_MARK = "\ufeff"  # without it, Excel does not read UTF-8

# Where a semicolon is the separator, a spreadsheet starts a cell after one, and on a new line.
_FORMULA = re.compile(r'(?:^|(?<=[;\t\r\n]))(?=[ "]*[-=+@\uff0d\uff1d\uff0b\uff20])|^(?=\s)')
_VALUE = re.compile(r"[$(.]?\d[-+\d.,:/%e) ]*|true|false", re.IGNORECASE)


def as_text(text: str) -> str:
    return f"'{text}" if _VALUE.fullmatch(text) else _FORMULA.sub("'", text)


def csv_lines(rows: Iterable[Iterable[object]]) -> str:
    lines = io.StringIO()
    csv.writer(lines, quoting=csv.QUOTE_ALL).writerows(rows)
    return lines.getvalue()
