import pytest


@pytest.fixture
def tick(host, clock):
    """The runs of a due-check an hour later."""

    async def an_hour_on():
        await host.jobs.list()
        clock.advance(hours=1)
        return await host.tick()

    return an_hour_on
