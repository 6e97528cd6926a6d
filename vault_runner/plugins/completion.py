"""One line in the terminal for each run that ends."""

from vault_runner.plugins import Event, Plugin, PluginApi


class Completion(Plugin):
    async def load(self, api: PluginApi) -> None:
        async def announce(event: Event) -> None:
            if line := completion_line(event):
                api.say(line)

        api.on("run_finished", announce)
        api.on("alert", announce)


def completion_line(event: Event) -> str:
    run, outcome = event.run, event.outcome
    if run is None or outcome is None:
        return " ".join(f"! {alert}" for alert in event.alerts)
    if not run["leaves_note"]:
        return ""
    facts = [f"run {run['id']}", f"{(run['duration_ms'] or 0) / 1000:.1f} s"]
    if run["cost_usd"] is not None:
        facts.append(f"${run['cost_usd']:.4f}")
    result = "nothing new" if outcome.quiet else outcome.error or "ok"
    mark = "✓" if run["status"] == "ok" else "✗"
    if outcome.was_stopped:
        mark, result = "■", "stopped"
    elif outcome.cut_short and outcome.cut_short.by == "fault":
        mark, result = "!", outcome.cut_short.text
    line = f"{mark} {run['title']}: {result} ({', '.join(facts)})"
    note = f" → {run['note']}" if run["note"] else ""
    return " ".join(" ! ".join([line + note, *event.alerts]).split())
