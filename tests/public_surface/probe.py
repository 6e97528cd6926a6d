"""A third party's plugin, which keeps what the host hands it."""

from vault_runner.plugins import Arguments, Plugin, tool

ENTRY_POINT_GROUP = "vault_runner.plugins"
handed = {}


class Probe(Plugin):
    async def load(self, api):
        @tool(Arguments, "vault", "read")
        async def probe(_, context):
            """Keep the context."""
            handed["context"] = context
            return "Kept."

        async def hear(event):
            handed[event.kind] = event

        handed["api"] = api
        api.add_tool(probe)
        for kind in ("run_started", "run_finished", "alert", "tick"):
            api.on(kind, hear)


def install(folder):
    """Make `folder` hold an installed package whose entry point names the plugin."""
    package = folder / "probe-1.0.dist-info"
    package.mkdir(parents=True)
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: probe\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text(f"[{ENTRY_POINT_GROUP}]\nprobe = {__name__}:Probe\n")
