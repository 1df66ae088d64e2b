"""The spec, and a strict form of it that allows a reply no field that it does not declare."""

import json
from functools import cache

import jsonschema_rs

from rummy.api.openapi.spec import spec_json

SPEC = json.loads(spec_json())
OPERATIONS = {operation["operationId"]: operation for item in SPEC["paths"].values() for operation in item.values()}


def strict_spec():
    spec = json.loads(spec_json())
    for schema in spec["components"]["schemas"].values():
        if "properties" in schema:
            schema.setdefault("additionalProperties", False)
    return spec


_STRICT = {"schemas": strict_spec()["components"]["schemas"]}


@cache
def _validator(schema):
    return jsonschema_rs.Draft202012Validator({**json.loads(schema), "components": _STRICT}, validate_formats=True)


def faults(value, schema):
    """`schema` is a schema, or the name of one."""
    if isinstance(schema, str):
        schema = {"$ref": f"#/components/schemas/{schema}"}
    errors = _validator(json.dumps(schema)).iter_errors(json.loads(json.dumps(value)))
    return [f"{error.instance_path}: {error.message}" for error in errors]
