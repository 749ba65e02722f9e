import pytest

from mockarm.folders import cache_folder, config_folder


@pytest.mark.parametrize(
    ("variables", "config", "cache"),
    [
        ({}, "/home/me/.config/mockarm", "/home/me/.cache/mockarm"),
        ({"XDG_CONFIG_HOME": "/a", "XDG_CACHE_HOME": "relative"}, "/a/mockarm", "/home/me/.cache/mockarm"),
        ({"XDG_CONFIG_HOME": "/a", "MOCKARM_HOME": "~/m"}, "/home/me/m/config", "/home/me/m/cache"),
    ],
)
def test_the_users_folders_follow_the_environment(monkeypatch, variables, config, cache):
    for name in ("MOCKARM_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name, value in {"HOME": "/home/me", **variables}.items():
        monkeypatch.setenv(name, value)
    assert (str(config_folder()), str(cache_folder())) == (config, cache)
