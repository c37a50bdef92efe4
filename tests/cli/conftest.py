import pytest

from tests.cli.command import Command


@pytest.fixture
def cli(home):
    """The command, on `home`. Name `truth` before it for a home with sessions."""
    return Command(home)
