from pathlib import Path

import pytest
from hypothesis import settings

from tests.rig.homes import make_home
from tests.rig.plugin import running_bridge
from tests.support.service import stopped_service

SAMPLES = Path(__file__).resolve().parents[2] / "shared/samples/logs"

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def no_real_home(tmp_path, monkeypatch):
    monkeypatch.setenv("DSH_HOME", str(tmp_path / "no-such-home"))


@pytest.fixture
def root(tmp_path):
    """A folder for `home/`, `tmp/` and the projects."""
    return tmp_path.resolve()


@pytest.fixture
def home(root):
    (root / "home").mkdir(exist_ok=True)
    return root / "home"


@pytest.fixture
def truth(root):
    """Fills `root` with the small generated home, and gives its right answers.

    Name it before `home` or `service`.
    """
    return make_home(root)


@pytest.fixture
async def service(root):
    """The service with DSH stopped."""
    async with stopped_service(root) as running:
        yield running


@pytest.fixture(params=["stopped", "live"])
def start(request, root):
    """`async with start() as host`: the same test with DSH stopped, and inside the real one."""
    return lambda: (running_bridge if request.param == "live" else stopped_service)(root)


@pytest.fixture
def samples():
    """Logs that DSH's authors recorded, kept outside the project."""
    if not SAMPLES.is_dir():
        pytest.skip("the sample logs are not here")
    return SAMPLES
