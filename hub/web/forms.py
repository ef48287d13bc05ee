"""How forms look, and how an action's refusal gets into one."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from django.forms import BaseForm, CharField, DecimalField, Textarea, TextInput
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest

from cliq.core.pricing import AMOUNT_PLACES, MAX_COST
from cliq.core.problems import Problem
from cliq.core.wording import with_hint
from cliq.protocol.fields import storable
from hub.common.errors import ConflictError, InvalidError, PayloadTooLargeError

F = TypeVar("F", bound=BaseForm)


class Renderer(TemplatesSetting):
    form_template_name = "parts/form.html"
    field_template_name = "parts/field.html"


class SecretTextarea(Textarea):
    """For text that may hold a credential: the browser keeps it, and no reply repeats it."""

    stored = ""  # what it shows, whatever was typed

    def __init__(self, placeholder: str, rows: int) -> None:
        look = {"class": "source", "placeholder": placeholder, "rows": rows, "spellcheck": "false"}
        super().__init__({**look, "hx-preserve": "true"})

    def format_value(self, value: Any) -> str:
        return self.stored


def source_field(label: str, placeholder: str = "", rows: int = 22, **options: Any) -> CharField:
    """A field for a file's text, kept exactly as typed so that line numbers match."""
    attributes = {"class": "source", "rows": rows, "placeholder": placeholder, "wrap": "off"}
    widget = Textarea({**attributes, "spellcheck": "false", "autocapitalize": "none"})
    return CharField(label=label, strip=False, widget=widget, **options)


def dollars_field(label: str, **options: Any) -> DecimalField:
    return DecimalField(
        label=label,
        min_value=0,
        max_value=MAX_COST,
        decimal_places=AMOUNT_PLACES,
        widget=TextInput({"inputmode": "decimal"}),
        **options,
    )


def bind(form_class: type[F], request: HttpRequest, **options: Any) -> F:
    """The form, filled from the request if it was posted."""
    if request.method == "POST":
        return form_class(request.POST, request.FILES, **options)
    return form_class(**options)


def posted_name(request: HttpRequest, field: str) -> str:
    """For a control that is in no form, and names something to look up. No query takes a NUL."""
    return storable(request.POST.get(field, ""))


@contextmanager
def refusals_on(form: BaseForm, **field_names: str) -> Iterator[None]:
    """Show a refusal at its field. `field_names` maps the action's names to the form's."""
    try:
        yield
    except (InvalidError, ConflictError, PayloadTooLargeError) as refusal:
        field = field_names.get(refusal.field or "", refusal.field)
        form.add_error(field if field in form.fields else None, refusal.message)


def add_problems(form: BaseForm, field: str, problems: Iterable[Problem]) -> None:
    """Show the problems of a field's text, each with its line."""
    for problem in problems:
        place = f"Line {problem.line}: " if problem.line else ""
        form.add_error(field, place + with_hint(problem.message, problem.hint))
