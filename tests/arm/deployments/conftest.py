import pytest

pytest.register_assert_rewrite("tests.arm.deployments.rig")


@pytest.fixture
def deployer(azure):
    from tests.arm.deployments.rig import Deployer

    return Deployer(azure)
