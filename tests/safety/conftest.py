import pytest

from tests.safety.world import make_world


@pytest.fixture
def world(root):
    return make_world(root / "world")
