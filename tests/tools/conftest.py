import pytest

from tests.support.tool_use import ToolUse


@pytest.fixture
def use(vault, model, host):
    return ToolUse(vault, model, host)
