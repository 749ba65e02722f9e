"""The host names that mockarm answers to."""

ARM_HOST = "management.azure.com"
LOGIN_HOST = "login.microsoftonline.com"
AD_GRAPH_HOST = "graph.windows.net"
GRAPH_HOST = "graph.microsoft.com"

ARM_HOSTS = (ARM_HOST, "management.core.windows.net")
LOGIN_HOSTS = (LOGIN_HOST, "login.windows.net", "login.microsoft.com", "sts.windows.net")
AZURE_HOSTS = (*ARM_HOSTS, *LOGIN_HOSTS, AD_GRAPH_HOST, GRAPH_HOST)
"""The public cloud's ARM, sign-in and Graph hosts, with their aliases. The proxy answers for these itself."""

LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")

CONTAINER_HOSTS = ("mockarm", "host.docker.internal")
"""How a container calls the server directly: by its Compose service name, or on the machine outside."""

DEFAULT_PORT = 8443
