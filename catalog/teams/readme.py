"""A team's README as HTML that is safe to put in a page."""

from django.utils.html import format_html
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

_MOST_RENDERED = 100_000

# An image becomes a link, since a page loads nothing from other sites.
_MARKDOWN = MarkdownIt("js-default").disable("image")


def render_readme(text: str) -> SafeString:
    """HTML in it stays text, and a link to a script is no link."""
    if len(text) > _MOST_RENDERED:
        return format_html("<pre>{}</pre>", text)
    tokens = _MARKDOWN.parse(text)
    for token in tokens:
        token.attrs.pop("style", None)  # of a table's cells, which the security policy forbids
        if token.type.startswith("heading_"):  # the page has the only h1
            token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"
    return SafeString(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))
