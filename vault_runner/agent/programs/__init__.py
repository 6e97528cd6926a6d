"""Agent CLIs as providers: a description of each program, over one runner."""

from vault_runner.agent.programs.claude_code import CLAUDE_CODE
from vault_runner.agent.programs.codex import CODEX
from vault_runner.agent.programs.gemini import GEMINI_CLI
from vault_runner.agent.programs.opencode import OPENCODE

PROGRAMS = {
    "claude-cli": CLAUDE_CODE,
    "codex-cli": CODEX,
    "gemini-cli": GEMINI_CLI,
    "opencode-cli": OPENCODE,
}
