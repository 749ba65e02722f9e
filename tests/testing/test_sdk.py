import socket
import subprocess
import sys

import pytest

pytestmark = pytest.mark.clients
GROUP = {"location": "westus"}


@pytest.fixture(autouse=True)
def behind_a_dead_proxy(monkeypatch):
    """Whatever heeds the environment's proxy fails, and so reaches no real host."""
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for name in ("HTTPS_PROXY", "https_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{deaf.getsockname()[1]}")
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        yield


def test_a_sync_client_signs_in_and_meets_faults(mockarm):
    from azure.core.exceptions import HttpResponseError
    from azure.mgmt.privatedns import PrivateDnsManagementClient
    from azure.mgmt.resource.resources import ResourceManagementClient

    mockarm.client(ResourceManagementClient).resource_groups.create_or_update("demo", GROUP)
    zones = mockarm.client(PrivateDnsManagementClient, retry_total=0).private_zones
    with mockarm.faults("flaky:chance=1"), pytest.raises(HttpResponseError, match="ServiceUnavailable"):
        zones.begin_create_or_update("demo", "corp.internal", {"location": "global"})
    zone = zones.begin_create_or_update("demo", "corp.internal", {"location": "global"}).result()
    assert zone.id.startswith(f"/subscriptions/{mockarm.subscription_id}/")
    assert [row.status for row in mockarm.journal(method="PUT", type="privateDnsZones")] == [503, 202]
    assert all(row.url.startswith(mockarm.url) for row in mockarm.journal())


async def test_an_async_client_works_on_the_tests_own_loop(mockarm):
    from azure.mgmt.resource.resources.aio import ResourceManagementClient

    async with (
        mockarm.async_credential() as credential,
        ResourceManagementClient(credential, mockarm.subscription_id, **mockarm.client_settings) as client,
    ):
        await client.resource_groups.create_or_update("demo", GROUP)
        assert [group.name async for group in client.resource_groups.list()] == ["demo"]
        await (await client.resource_groups.begin_delete("demo")).result()
    assert all(row.url.startswith(mockarm.url) for row in mockarm.journal())


def test_unchanged_code_in_a_subprocess_reaches_the_sandbox(mockarm):
    code = """if True:
        import os, mockarm
        from azure.identity import DefaultAzureCredential
        from azure.mgmt.resource.resources import ResourceManagementClient

        client = ResourceManagementClient(DefaultAzureCredential(), os.environ["AZURE_SUBSCRIPTION_ID"])
        client.resource_groups.create_or_update("demo", {"location": "westus"})
        print(mockarm.attach().journal(method="PUT")[0].url)
    """
    printed = subprocess.check_output([sys.executable, "-c", code], env=mockarm.env, text=True)
    assert printed.startswith(f"https://management.azure.com/subscriptions/{mockarm.subscription_id}/")
    assert [row.status for row in mockarm.journal(method="PUT")] == [201]
