from pathlib import Path

import pytest
from hypothesis import settings

from tests.rig.homes import make_home
from tests.rig.plugin import running_bridge
from tests.support.service import stopped_service

pytest_plugins = ["pytester", "tests.rig.blocking.plugin"]

E2E = Path(__file__).parent / "e2e"
SAMPLES = Path(__file__).resolve().parents[2] / "shared/samples/logs"

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("quick")


def pytest_itemcollected(item):
    if item.path.is_relative_to(E2E):
        item.add_marker("needs_dsh")


@pytest.fixture(autouse=True)
def no_dsh_without_the_mark(request, monkeypatch):
    """Or `scripts/test --quick` would come to need DSH, and nobody would notice."""
    if not request.node.get_closest_marker("needs_dsh"):
        monkeypatch.setattr("tests.rig.host.find_dsh", lambda: pytest.fail("mark it needs_dsh"))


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


@pytest.fixture(params=["stopped", pytest.param("live", marks=pytest.mark.needs_dsh)])
def start(request, root):
    """`async with start() as host`: the same test with DSH stopped, and inside the real one."""
    return lambda: (running_bridge if request.param == "live" else stopped_service)(root)


@pytest.fixture
def samples():
    """Logs that DSH's authors recorded, kept outside the project."""
    if not SAMPLES.is_dir():
        pytest.skip("the sample logs are not here")
    return SAMPLES
