from tests.support.logs import prompt, write_session
from tests.support.service import run_job


async def test_the_index_shrinks_with_each_delete(home, service):
    for number in range(8):
        write_session(home, f"s{number}", *(prompt(f"{n} words " * 500) for n in range(30)))
    await service.indexed()
    index = home / "session-bridge/index.sqlite"
    full = index.stat().st_size
    await run_job(service, "delete", [f"s{number}" for number in range(4)])
    assert index.stat().st_size < 0.55 * full
    await run_job(service, "delete", [f"s{number}" for number in range(4, 8)])
    assert index.stat().st_size < 16_000 < full / 50
