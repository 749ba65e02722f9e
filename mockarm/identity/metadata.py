"""`/metadata/endpoints`: how a cloud describes itself. Its shape follows the api-version."""

from urllib.parse import parse_qsl

from mockarm.hosts import AD_GRAPH_HOST, ARM_HOST, AZURE_HOSTS, GRAPH_HOST, LOGIN_HOST
from mockarm.messages import Json, Request, Response, json_response

_LIST_SINCE = "2019-05-01"
_OBJECT_SINCE = "2022-09-01"


def endpoints(request: Request) -> Response:
    version = dict(parse_qsl(request.query)).get("api-version", _OBJECT_SINCE)
    cloud = _cloud(request)
    if version >= _OBJECT_SINCE:
        return json_response(200, cloud)
    if version >= _LIST_SINCE:
        # azurerm 2.x looks up ARM_ENVIRONMENT here. `global` is the name that 2.98 accepts.
        return json_response(200, [cloud, cloud | {"name": "global"}])
    return json_response(200, _locations(request, cloud))


def _cloud(request: Request) -> dict[str, Json]:
    """A client that came directly is sent back here for everything, so that nothing goes to real Azure."""
    proxied = request.host.lower().removesuffix(":443") in AZURE_HOSTS

    def url(host: str) -> str:
        return f"https://{host}/" if proxied else f"{request.origin}/"

    return {
        "name": "AzureCloud",
        "portal": f"{request.origin}/_mockarm/",
        "resourceManager": url(ARM_HOST),
        "authentication": {
            "loginEndpoint": url(LOGIN_HOST).removesuffix("/"),
            "audiences": ["https://management.core.windows.net/", f"https://{ARM_HOST}/"],
            "tenant": "common",
            "identityProvider": "AAD",
        },
        "graph": url(AD_GRAPH_HOST),
        "graphAudience": url(AD_GRAPH_HOST),
        "microsoftGraphResourceId": url(GRAPH_HOST),
        "batch": "https://batch.core.windows.net/",
        "suffixes": {"storage": "core.windows.net", "keyVaultDns": "vault.azure.net"},
    }


def _locations(request: Request, cloud: dict[str, Json]) -> dict[str, Json]:
    """azurerm checks each `location` against this list while it plans, so it is the engine's own."""
    from mockarm.arm.locations import LOCATIONS

    return {
        "graphEndpoint": cloud["graph"],
        "portalEndpoint": cloud["portal"],
        "authentication": cloud["authentication"],
        "cloudEndpoint": {"public": {"endpoint": request.host, "locations": list(LOCATIONS)}},
    }
