"""A game's options by name, as the variants declare them."""

from typing import Any

from marshmallow import Schema, fields, validate

from rummy.api.schemas.fields import Request, about, as_whole
from rummy.rules.games import VARIANTS
from rummy.rules.table.options import Option


def _fields(filled: bool) -> dict[str, fields.Field[Any]]:
    by_name: dict[str, dict[str, Option]] = {}
    for variant in VARIANTS.values():
        for option in variant.options:
            by_name.setdefault(option.name, {})[variant.name] = option
    # A generated client takes them by position too, so newer ones go last.
    oldest_first = sorted(by_name, key=lambda name: min(option.since for option in by_name[name].values()))
    return {name: _field(by_name[name], filled) for name in oldest_first}


def _field(by_variant: dict[str, Option], filled: bool) -> fields.Field[Any]:
    option, is_everywhere = next(iter(by_variant.values())), len(by_variant) == len(VARIANTS)
    notes = [option.meaning]
    if not is_everywhere:
        notes.append(f"Only in {', '.join(f'`{name}`' for name in by_variant)}.")
    # A `default` in the schema would make generated clients send it, even to a variant that lacks the option.
    defaults = {each.default for each in by_variant.values()}
    if not filled and len(defaults) == 1 and isinstance(option.default, int):
        notes.append(f"Default: {str(option.default).lower()}.")

    marks: dict[str, Any] = {
        "required": filled and is_everywhere and option.since == 1,  # An older game's first event lacks the rest.
        "allow_none": not filled or option.default is None,
        "metadata": about(" ".join(notes)),
    }
    if option.allowed is None:
        return fields.Boolean(**marks)
    if isinstance(option.allowed, range):
        return fields.Integer(validate=validate.Range(option.allowed[0], option.allowed[-1]), **marks)
    return fields.Integer(validate=validate.OneOf(option.allowed), **marks)


NewOptions = Request.from_dict(_fields(filled=False), name="NewOptions")
Options = Schema.from_dict(_fields(filled=True), name="Options")


class OptionsField(fields.Nested):
    """Any object is read, since it is the variant that checks its own options."""

    _any_object = fields.Dict()

    def __init__(self) -> None:
        meaning = "Null or left out means the default, which `GET /v1/variants` gives."
        super().__init__(NewOptions, allow_none=True, metadata=about(meaning))

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        return {name: as_whole(each) for name, each in self._any_object.deserialize(value).items()}
