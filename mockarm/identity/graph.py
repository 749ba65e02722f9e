"""The look-up by which a client finds its own service principal, in Azure AD Graph and in Microsoft Graph."""

import re
from urllib.parse import parse_qsl

from mockarm.identity.tokens import object_id_of
from mockarm.messages import Request, Response, json_response

_BY_APPLICATION = re.compile(r"\s*(?:appId|servicePrincipalNames/any\(\w+:\s*\w+) eq '([^']+)'\)?\s*", re.IGNORECASE)


def service_principals(request: Request, *, legacy: bool) -> Response | None:
    """None for anything but a search by application ID."""
    asked = _BY_APPLICATION.fullmatch(dict(parse_qsl(request.query)).get("$filter", ""))
    if request.method != "GET" or not asked:
        return None
    client_id = asked[1]
    object_id = object_id_of(client_id)
    identity = {"objectType": "ServicePrincipal", "objectId": object_id} if legacy else {"id": object_id}
    principal = {
        **identity,
        "appId": client_id,
        "displayName": "mockarm",
        "accountEnabled": True,
        "servicePrincipalNames": [client_id],
    }
    return json_response(200, {"value": [principal]})
