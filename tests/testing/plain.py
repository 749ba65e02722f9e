"""Plain requests to a handle's server, with no SDK."""

import http.client
import json
from contextlib import closing
from urllib.parse import urlsplit


def send(azure, method, path="", body=None):
    """The status and the body. `path` lies below the group `demo`."""
    url = f"/subscriptions/{azure.subscription_id}/resourceGroups/demo{path}?api-version=2024-05-01"
    with closing(http.client.HTTPConnection("127.0.0.1", urlsplit(azure.url).port)) as connection:
        connection.request(method, url, body and json.dumps(body), {"Authorization": "Bearer any"})
        response = connection.getresponse()
        return response.status, json.loads(response.read() or "null")


def create_group(azure):
    assert send(azure, "PUT", body={"location": "westus"})[0] == 201


TABLE = "/providers/Microsoft.Network/routeTables/Table"


def put_table(azure):
    return send(azure, "PUT", TABLE, {"location": "westus"})
