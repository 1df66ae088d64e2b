"""What the service says about itself."""

from marshmallow import Schema

from rummy.api.schemas.shapes import many, one_of, string


class Health(Schema):
    status = one_of(("ok",))
    version = string("The release that is running. Only `/healthz` gives it.", optional=True)


class PublicKey(Schema):
    kty = string()
    crv = string()
    use = string()
    alg = string()
    kid = string()
    x = string()


class PublicKeys(Schema):
    keys = many(PublicKey, "The current key first, then retired ones.")
