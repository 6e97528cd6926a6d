"""Loading and unloading plugins, and carrying on whatever they do."""

import asyncio
import os
import sys
import textwrap
import threading
from dataclasses import replace
from types import SimpleNamespace

import pytest

from tests.support.model import Hold, call
from tests.support.processes import start, until
from vault_runner.plugins import Arguments, Plugin, RunFailed, tool
from vault_runner.runs.triggers.signals import MAX_DEPTH

ON_SIGNAL = {"kind": "event", "on": "signal", "name": "again"}


@tool(Arguments, "vault", "read")
def greet(arguments, context):
    """Say hello."""
    return "Hello."


def distribute(folder):
    """The metadata of an installed package, whose plugin `trial` is `trial_plugin.Trial`."""
    info = folder / "trial-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: trial\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[vault_runner.plugins]\ntrial = trial_plugin:Trial\n")


@pytest.fixture
def install(vault, tmp_path, monkeypatch):
    """Installs and switches on a plugin with this `load`. Gives the instances that it unloads."""

    def install(load, **members):
        unloaded = []

        async def unload(self):
            unloaded.append(self)

        async def load_with(self, api):
            if loading := load(api):
                await loading

        trial = type("Trial", (Plugin,), {"load": load_with, "unload": unload} | members)
        distribute(tmp_path / "site")
        monkeypatch.syspath_prepend(tmp_path / "site")
        monkeypatch.setitem(sys.modules, "trial_plugin", SimpleNamespace(Trial=trial))
        vault.configure(plugins={"trial": {"enabled": True}})
        vault.add_job()
        return unloaded

    return install


async def problem_of(host):
    await host.runtime.idle()
    return next(each["problem"] for each in await host.config.plugins() if each["id"] == "trial")


async def hang(*_):
    await asyncio.Event().wait()


def raising(error):
    async def work(*_):
        raise error

    return work


FAULTS = pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (raising(KeyError("oops")), "KeyError: 'oops'"),
        (raising(SystemExit(3)), "SystemExit(3)"),
        (raising(asyncio.CancelledError()), "CancelledError"),
        (raising(TimeoutError("its own")), "its own"),
        (hang, "0.05 seconds"),
    ],
)


async def test_switching_off_removes_all_that_was_registered(install, host, vault, model):
    heard = []

    async def source(run):
        return [replace(greet, name="wave")]

    def load(api):
        api.add_tool(greet)
        api.add_tool_source(source)
        api.on("run_started", lambda event: heard.append(event.kind))
        api.on("run_finished", lambda event: heard.append(event.outcome.answer))

    unloaded = install(load)
    model.script(call("wave"), "Waved.")
    await host.run_job("Brief")
    await host.runtime.idle()
    assert {"greet", "wave"} <= set(model.requests[-1].tools)
    assert model.requests[-1].results == ["Hello."]
    assert (heard, unloaded) == (["run_started", "Waved."], [])

    await host.config.switch_plugin("trial", False)
    await host.run_job("Brief")
    await host.runtime.idle()
    assert not {"greet", "wave"} & set(model.requests[-1].tools)
    assert (len(heard), len(unloaded)) == (2, 1)


async def test_a_run_in_flight_loses_the_tools_of_a_plugin_switched_off(install, host, model):
    install(lambda api: api.add_tool(greet))
    model.script(hold := Hold(call("greet")))
    running = asyncio.create_task(host.run_job("Brief"))
    await until(hold.reached.is_set)
    await host.config.switch_plugin("trial", False)
    hold.release()
    assert (await running)["status"] == "ok"
    assert "switched off" in model.requests[-1].results[0]


async def test_it_is_loaded_only_when_on_and_afresh_for_its_own_settings(install, open_host, vault):
    loads = []

    def load(api):
        loads.append((api.settings.get("colour"), api.update("loads", lambda n: (n or 0) + 1)))

    unloaded = install(load)
    vault.configure(plugins={"trial": {"colour": "red"}})
    async with open_host() as host:
        await host.run_job("Brief")
        assert loads == []
        await host.config.switch_plugin("trial", True)
        await host.config.change({"systemPrompt": "Be brief."})
        await host.config.change({"plugins": {"trial": {"colour": "blue"}}})
    assert loads == [("red", 1), ("blue", 2)]
    assert len(set(unloaded)) == 2


async def test_a_plugin_can_be_installed_while_the_host_runs(install, host, vault):
    vault.configure(plugins={"trial": {"enabled": True, "n": 1}})
    assert "not installed" in await problem_of(host)
    install(lambda api: None)
    assert await problem_of(host) is None
    assert "trial" in host.runtime.plugins._loaded


async def test_a_plugin_can_call_the_host_while_it_loads(install, host, model, said):
    async def load(api):
        api.say(await api.host.chat("Ready?"))

    install(load)
    model.script("Ready.")
    assert await problem_of(host) is None
    assert "Ready." in said


@FAULTS
async def test_a_failed_load_leaves_nothing_behind(install, host, vault, model, fault, cause):
    async def load(api):
        api.add_tool(greet)
        await fault()

    await host.runtime.start()
    host.runtime.plugins.load_seconds = 0.05 if fault is hang else 20
    install(load)
    assert (await host.run_job("Brief"))["status"] == "ok"
    assert "greet" not in model.requests[-1].tools
    assert cause in await problem_of(host)
    assert any(cause in problem for problem in await host.runtime.plugins.check())


@pytest.mark.parametrize(
    ("load", "cause"),
    [
        (lambda api: api.add_tool(replace(greet, name="say hello")), "say hello"),
        (lambda api: api.add_tool(replace(greet, risk="aproval")), "aproval"),
        (lambda api: api.on("run_ended", print), "run_finished"),
    ],
)
async def test_a_misspelt_registration_is_refused(install, host, load, cause):
    install(load)
    assert cause in await problem_of(host)


@FAULTS
async def test_a_failing_tool_is_told_to_the_model(install, host, model, fault, cause):
    install(lambda api: api.add_tool(replace(greet, call=fault)), call_seconds=0.05)
    model.script(call("greet"))
    assert (await host.run_job("Brief"))["status"] == "ok"
    assert cause in model.requests[-1].results[0]


@FAULTS
async def test_a_failing_listener_is_reported_until_it_works(install, host, fault, cause):
    faults = [fault]

    async def listener(event):
        if faults:
            await faults.pop()()

    install(lambda api: api.on("run_finished", listener), call_seconds=0.05)
    assert (await host.run_job("Brief"))["status"] == "ok"
    assert cause in await problem_of(host)
    await host.run_job("Brief")
    assert await problem_of(host) is None


async def test_a_tool_source_fails_a_run_only_on_purpose(install, host, model):
    errors = [RunFailed("The desk is shut."), KeyError("oops")]
    install(lambda api: api.add_tool_source(lambda run: raising(errors.pop(0))()))
    assert (await host.run_job("Brief"))["error"] == "The desk is shut."
    assert model.requests == []
    run = await host.run_job("Brief")
    assert run["status"] == "ok"
    assert 'plugin "trial"' in run["remarks"][0]


async def test_a_failing_unload_does_not_keep_the_host_open(install, open_host, caplog):
    install(lambda api: None, unload=raising(KeyError("oops")))
    async with open_host() as host:
        await host.run_job("Brief")
    assert 'Plugin "trial" failed in unloading' in caplog.text
    assert "mcp" not in host.runtime.plugins._loaded


async def test_stuck_tools_do_not_use_up_the_hosts_threads(install, host, model):
    never = threading.Event()
    stuck = tool(Arguments, "vault", "read")(lambda *_: never.wait())

    async def many(*given):
        await asyncio.gather(*(stuck.call(*given) for _ in range(40)))

    install(lambda api: api.add_tool(replace(greet, call=many)), call_seconds=0.05)
    model.script(call("greet"))
    try:
        async with asyncio.timeout(60):
            assert (await host.run_job("Brief"))["note"]
    finally:
        never.set()


def test_a_blocking_tool_does_not_hold_up_the_exit(vault, model, tmp_path):
    source = """
        import threading
        from vault_runner.plugins import Arguments, Plugin, tool

        @tool(Arguments, "vault", "read")
        def block(arguments, context):
            threading.Event().wait()

        class Trial(Plugin):
            call_seconds = 0.1

            async def load(self, api):
                api.add_tool(block)
                api.on("run_finished", lambda event: threading.Event().wait())
    """
    distribute(tmp_path / "site")
    (tmp_path / "site/trial_plugin.py").write_text(textwrap.dedent(source))
    vault.configure(plugins={"trial": {"enabled": True}})
    vault.add_job()
    model.script(call("block"))
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    with start(vault, "run", "Brief", env=environment) as process:
        try:
            assert process.wait(60) == 0
        finally:
            process.kill()
    assert "did not answer" in model.requests[-1].results[0]


@pytest.mark.parametrize("sender", ["listener", "tool"])
async def test_signals_from_a_plugin_end_at_the_chain_limit(install, host, vault, model, sender):
    def load(api):
        async def again(*_):
            if len(vault.run_notes()) < 2 * MAX_DEPTH:
                await api.host.signal("again")

        if sender == "tool":
            api.add_tool(replace(greet, call=again))
        else:
            api.on("run_finished", again)

    install(load)
    vault.add_job("Echo", schedule=ON_SIGNAL)
    model.otherwise = lambda request: "Done." if request.results else call("greet")
    assert await host.signal("again") == ["echo"]
    assert len(await host.run_signals()) == MAX_DEPTH


async def test_runs_that_a_listener_starts_end_at_the_chain_limit(install, host, model):
    def load(api):
        async def again(event):
            if len(model.requests) < 2 * MAX_DEPTH:
                await api.host.chat("And now?")

        api.on("run_finished", again)

    install(load)
    await host.run_job("Brief")
    await host.runtime.idle()
    assert len(model.requests) == MAX_DEPTH


async def test_work_while_serving_is_begun_again_and_ends_with_its_plugin(install, open_host):
    seen = []

    async def work():
        seen.append("begun")
        if len(seen) == 1:
            raise ValueError("no line")
        try:
            await hang()
        finally:
            seen.append("ended")

    install(lambda api: api.while_serving(work))
    async with open_host() as host:
        host.runtime.plugins.restart_seconds = 0
        await host.runtime.start()
        assert seen == []
        async with host.serving():
            await until(lambda: len(seen) == 2)
            await host.config.switch_plugin("trial", False)
            assert seen == ["begun", "begun", "ended"]
            await host.config.switch_plugin("trial", True)
            await until(lambda: len(seen) == 4)
        assert seen[3:] == ["begun", "ended"]
