"""Sending a child's traffic to the emulator, and choosing the few hosts that it may reach instead."""

import re
from collections.abc import Iterable

from mockarm.hosts import AZURE_HOSTS, LOOPBACK_HOSTS
from mockarm.problem import Problem

PROVIDER_HOSTS = ("registry.terraform.io", "releases.hashicorp.com", "registry.opentofu.org")
"""Where `terraform init` finds providers. They hold nothing that a run could change, so any child may reach them."""

MODULE_HOSTS = ("github.com", "githubusercontent.com", "gitlab.com", "bitbucket.org")
"""Where it downloads modules and community providers. Open to `init` alone: an apply could change things there."""

# Control and data planes of the public and national clouds.
_AZURE_DOMAINS = (
    *AZURE_HOSTS,
    *("azure.com", "azure.net", "windows.net", "microsoftonline.com", "azurecr.io", "azurewebsites.net", "azconfig.io"),
    *("azmk8s.io", "azuresynapse.net", "azuredatabricks.net", "azuredatalakestore.net", "azure-api.net"),
    *("azure.us", "usgovcloudapi.net", "microsoftonline.us", "microsoft.us", "azure.cn", "chinacloudapi.cn"),
    *("microsoftonline.cn", "microsoftazure.de", "microsoftonline.de", "cloudapi.de"),
    *("169.254.169.254", "168.63.129.16"),
)
_GIT_HOSTING = "dev.azure.com"
_HOST = re.compile(r"(?:\*?\.)?((?:[a-z0-9_-]+\.)*[a-z0-9_-]+)\.?(:[0-9]{1,5})?")


def proxy_variables(proxy: str, allow_hosts: Iterable[str] = ()) -> dict[str, str]:
    """Programs disagree on which letter case wins, so both are set. Nothing of an inherited NO_PROXY is kept."""
    variables = dict.fromkeys(("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY"), proxy)
    variables |= {name.lower(): proxy for name in variables}
    direct = [*LOOPBACK_HOSTS, *PROVIDER_HOSTS, *map(allowed_host, allow_hosts)]
    return variables | exempting(direct) | {"NODE_USE_ENV_PROXY": "1"}


def exempting(hosts: Iterable[str]) -> dict[str, str]:
    return dict.fromkeys(("NO_PROXY", "no_proxy"), ",".join(dict.fromkeys(filter(None, hosts))))


def allowed_host(text: str) -> str:
    """The NO_PROXY entry for a value of --allow-host."""
    match = _HOST.fullmatch(text.strip().lower())
    if not match:
        raise Problem(f"--allow-host takes one host name, such as git.example.com, not '{text}'. Repeat it for more.")
    host, port = match[1], match[2] or ""
    # Some clients match an entry against the end of a name without looking for a dot, so 'ure.com' would do harm too.
    covered = [domain for domain in _AZURE_DOMAINS if domain.endswith(host) or host.endswith(f".{domain}")]
    if covered and host != _GIT_HOSTING:
        raise Problem(
            f"--allow-host {text} would let requests reach real Azure ({covered[0]}). Name a host outside Azure."
        )
    return host + port
