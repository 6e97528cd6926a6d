import pytest

from tests.chores.conftest import phone, site  # noqa: F401


@pytest.fixture
def added(host, clock):
    """Adds a recipe, and gives a function that runs its job and lets an hour pass."""

    async def add(name, **inputs):
        id = (await host.recipes.add(name, inputs))["id"]

        async def run(**options):
            result = await host.run_job(id, **options)
            await host.runtime.idle()
            assert result["status"] == "ok", result["error"]
            clock.advance(hours=1)
            return result

        return run

    return add
