"""The templates that a team's values may hold."""

import re

# Also a JSON Schema pattern, so it keeps to what Python and ECMAScript read alike.
TEMPLATE_PATTERN = r"\{\{ *(inputs|settings)\.[^{}]+\}\}|\$\(inputs\.[^()]+\)"
_TEMPLATE = re.compile(TEMPLATE_PATTERN)


def holds_template(value: object) -> bool:
    return isinstance(value, str) and _TEMPLATE.search(value) is not None
