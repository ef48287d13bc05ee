"""Tools of our own, each written as the model of its arguments."""

from functools import partial
from typing import Any, ClassVar, Generic, TypeVar

from pydantic import BaseModel, ValidationError

from cliq.builtins.model_api.tools import Tool
from cliq.core.errors import CliqError
from cliq.core.limits import TooLargeError
from cliq.protocol.fields import first_fault

Subject = TypeVar("Subject")  # what a tool works on


class Call(BaseModel, Generic[Subject]):
    """A tool's arguments. The model reads a subclass's docstring as the tool's description."""

    name: ClassVar[str]
    writes: ClassVar[bool] = False

    def run(self, subject: Subject, /) -> str:
        raise NotImplementedError

    @classmethod
    def tool(cls, subject: Subject) -> Tool:
        schema = cls.model_json_schema()
        del schema["title"]
        return Tool(cls.name, schema.pop("description"), schema, partial(cls._answer, subject))

    @classmethod
    def _answer(cls, subject: Subject, arguments: dict[str, Any]) -> str:
        try:
            return cls.model_validate(arguments).run(subject)
        except ValidationError as error:
            raise CliqError(f"The arguments are wrong. {first_fault(error)}") from None
        except TooLargeError as error:
            raise CliqError(str(error)) from None
        except OSError as error:
            raise CliqError(f"{error.strerror}.") from None
