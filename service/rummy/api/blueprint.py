"""flask-smorest's blueprint, with a parser that refuses bad input in the service's own words."""

from collections.abc import Callable, Mapping
from typing import Any, NoReturn, TypeAlias

import flask_smorest
from flask import Request, request
from marshmallow import Schema, ValidationError, fields
from webargs.flaskparser import FlaskParser

from rummy.api.request_body import as_refusal, load, read_json, refuse_body
from rummy.api.schemas.fields import Moment, is_ambiguous
from rummy.api.schemas.fields import Request as RequestSchema
from rummy.rules.table.refusal import invalid

View: TypeAlias = Callable[..., Any]
Decorator: TypeAlias = Callable[[View], View]

_NO_QUERY = RequestSchema()


class Parser(FlaskParser):
    def load_json(self, req: Request, schema: Schema) -> object:
        return read_json(req)

    def load_querystring(self, req: Request, schema: Schema) -> dict[str, str | list[str]]:
        """Reads the query. An empty parameter counts as absent, and only a list may be repeated."""
        query: dict[str, str | list[str]] = {}
        for name, sent in req.args.lists():
            if not (values := [value for value in sent if value]):
                continue
            field = schema.fields.get(name)
            if isinstance(field, Moment) and is_ambiguous(req.query_string.decode("latin-1"), name):
                raise invalid(name, "A + in a URL is a space. Write %2B before an offset, or T before a time of day.")
            if isinstance(field, fields.List):
                query[name] = values
            elif len(values) > 1 and field:
                raise invalid(name, "Must be given only once.")
            else:
                query[name] = values[0]
        return query

    def handle_error(self, error: ValidationError, *_: object, **__: object) -> NoReturn:
        (messages,) = error.messages_dict.values()  # webargs files them under "json" or "query"
        raise as_refusal(messages)


class Blueprint(flask_smorest.Blueprint):  # type: ignore[misc]
    ARGUMENTS_PARSER = Parser(unknown="raise")

    def arguments(self, schema: type[Schema], *, location: str = "json", **options: object) -> Decorator:
        """Builds the schema once, and marks what the view reads. `refuse_stray_input` goes by these marks."""
        decorate: Decorator = super().arguments(schema(), location=location, **options)

        def decorator(view: View) -> View:
            view = decorate(view)
            vars(view)["takes_query" if location == "query" else "takes_body"] = True
            return view

        return decorator

    def reads_body(self, schema: type[Schema]) -> Decorator:
        """Puts a body in the spec, for a view that loads it by itself."""
        document: Decorator = self.doc(
            requestBody={"required": True, "content": {"application/json": {"schema": schema}}}
        )

        def decorator(view: View) -> View:
            vars(view)["takes_body"] = True
            return document(view)

        return decorator

    def reads_header(self, parameter: Mapping[str, object]) -> Decorator:
        """Puts a header in the spec. `@blp.doc(parameters=...)` would replace the query's parameters."""
        decorator: Decorator = self.doc(header=parameter)
        return decorator

    def refuses(self, *codes: str) -> Decorator:
        """Puts the route's own error codes in the spec. Those for a bad credential or body are added anyway."""
        decorator: Decorator = self.doc(refusals=codes)
        return decorator


def refuse_stray_input(view: View) -> None:
    """Refuses a query or a body that the view would not read."""
    if request.query_string and not hasattr(view, "takes_query"):
        load(_NO_QUERY, Blueprint.ARGUMENTS_PARSER.load_querystring(request, _NO_QUERY))
    if request.method in ("POST", "DELETE") and not hasattr(view, "takes_body"):
        refuse_body(request)
