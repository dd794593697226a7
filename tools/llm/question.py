"""What one structured call sends."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict


class Form(BaseModel):
    """The shape of an answer. Keep it flat and give no defaults: llama.cpp and OpenAI's strict mode need that."""

    model_config = ConfigDict(frozen=True, strict=True, extra="forbid")


@dataclass(frozen=True)
class Question[F: Form]:
    """Users' text goes in `data` only. Put first what other questions share, since servers cache a common prefix."""

    instructions: str
    data: Mapping[str, object]
    form: type[F]

    @property
    def message(self) -> str:
        return json.dumps(self.data, ensure_ascii=False)

    @property
    def schema(self) -> dict[str, object]:
        return self.form.model_json_schema()
