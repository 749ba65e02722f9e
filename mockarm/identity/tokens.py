"""Access tokens: JWTs with the claims that Entra ID gives a service principal."""

import base64
import hmac
import uuid
from functools import lru_cache

import msgspec

from mockarm.messages import Json, Response

LIFETIME_SECONDS = 3599

# These tokens guard nothing, as any bearer token is accepted. The signature only tells ours from others,
# and a fixed key lets a token that a client cached outlive the server which issued it.
SIGNING_KEY = b"mockarm: this key is public, and signs nothing of value"


class Claims(msgspec.Struct, frozen=True, kw_only=True):
    tenant: str = msgspec.field(name="tid")
    object_id: str = msgspec.field(name="oid")
    client_id: str = msgspec.field(name="appid")
    expires: int = msgspec.field(name="exp")
    issued: int = msgspec.field(name="iat", default=0)
    audience: str = msgspec.field(name="aud", default="https://management.azure.com/")


def _encode(raw: bytes) -> str:
    return base64.urlsafe_b64encode(raw).rstrip(b"=").decode()


_HEADER = _encode(b'{"typ":"JWT","alg":"HS256","kid":"mockarm"}')


def _signature(signed: str) -> str:
    return _encode(hmac.digest(SIGNING_KEY, signed.encode(), "sha256"))


def object_id_of(client_id: str) -> str:
    """Each application has one service principal, the same on every run."""
    return str(uuid.uuid5(uuid.NAMESPACE_URL, f"mockarm:service-principal:{client_id.lower()}"))


def mint(claims: Claims) -> str:
    issuer = f"https://sts.windows.net/{claims.tenant}/"
    payload = msgspec.to_builtins(claims) | {
        "iss": issuer,
        "idp": issuer,
        "nbf": claims.issued,
        "sub": claims.object_id,
        "idtyp": "app",
        "ver": "1.0",
    }
    signed = f"{_HEADER}.{_encode(msgspec.json.encode(payload))}"
    return f"{signed}.{_signature(signed)}"


@lru_cache(maxsize=256)
def read_claims(bearer: str) -> Claims | None:
    """The claims of one of our own tokens, expired or not. None for any other text."""
    signed, _, signature = bearer.rpartition(".")
    if not bearer.isascii() or signature != _signature(signed):
        return None
    try:
        return msgspec.json.decode(base64.urlsafe_b64decode(signed.partition(".")[2] + "=="), type=Claims)
    except (ValueError, msgspec.DecodeError):
        return None


def token_body(claims: Claims, *, v1: bool) -> dict[str, Json]:
    """What a token endpoint answers. The v1 endpoint gives its numbers as text, and absolute times too."""
    lifetime = claims.expires - claims.issued
    times = {"expires_in": lifetime, "ext_expires_in": lifetime}
    body: dict[str, Json] = {"token_type": "Bearer", **times}
    if v1:
        times |= {"expires_on": claims.expires, "not_before": claims.issued}
        body |= {name: str(seconds) for name, seconds in times.items()} | {"resource": claims.audience}
    return body | {"access_token": mint(claims)}


class _Issued(msgspec.Struct):
    access_token: str
    expires_on: str | None = None


def with_lifetime(response: Response, seconds: float) -> Response:
    """A token endpoint's answer, issued again to last `seconds`. Any other answer is returned as it is."""
    try:
        issued = msgspec.json.decode(response.body, type=_Issued)
    except msgspec.DecodeError:
        return response
    claims = read_claims(issued.access_token)
    if claims is None:
        return response
    claims = msgspec.structs.replace(claims, expires=claims.issued + round(seconds))
    body = token_body(claims, v1=issued.expires_on is not None)
    return msgspec.structs.replace(response, body=msgspec.json.encode(body))
