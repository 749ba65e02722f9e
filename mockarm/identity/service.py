"""Routes the requests that come before ARM. It goes by path, so that it works by proxy and directly alike."""

from mockarm.arm.errors import not_emulated
from mockarm.clock import Clock
from mockarm.hosts import ARM_HOSTS, AZURE_HOSTS
from mockarm.identity import graph, login, metadata
from mockarm.messages import Request, Response


class Identity:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock

    def handle(self, request: Request, path: str) -> Response | None:
        """None if the request is ARM's. `path` is decoded, with repeated slashes collapsed."""
        if path.startswith("/subscriptions/"):
            return None
        response = self._route(request, path)
        host = request.host.lower().removesuffix(":443")
        if response is None and host in AZURE_HOSTS and host not in ARM_HOSTS:
            return not_emulated(f"{request.method} {host}{path}").response()
        return response

    def _route(self, request: Request, path: str) -> Response | None:
        match path.lower().strip("/").split("/"):
            case ["metadata", "endpoints"]:
                return metadata.endpoints(request)
            case ["metadata", "identity", "oauth2", "token"]:
                return login.managed_identity_token(request, self._clock.now())
            case [tenant, "oauth2", "token"] | [tenant, "oauth2", "v2.0", "token"] as segments:
                return login.token(request, self._clock.now(), tenant, v1="v2.0" not in segments)
            case [tenant, ".well-known", "openid-configuration"]:
                return login.openid_configuration(request, tenant, v1=True)
            case [tenant, "v2.0", ".well-known", "openid-configuration"]:
                return login.openid_configuration(request, tenant, v1=False)
            case [_, "discovery", "keys"] | [_, "discovery", "v2.0", "keys"]:
                return login.signing_keys()
            case [_, "discovery", "instance"]:
                return login.instance_discovery(request)
            case [prefix, "serviceprincipals"]:
                return graph.service_principals(request, legacy=prefix not in ("v1.0", "beta"))
        return None
