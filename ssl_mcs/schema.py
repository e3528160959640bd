"""The base of every section of settings."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator
from pydantic_core import PydanticCustomError

from ssl_mcs.errors import unknown


class Section(BaseModel):
    """Settings that refuse an unknown key with the valid ones."""

    # A class or column may be called 1, which YAML reads as a number.
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                context = {"key": key, "cause": unknown("key", key, cls.model_fields)}
                raise PydanticCustomError("unknown_key", "{cause}", context)
        return values
