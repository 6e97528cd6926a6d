import os
import shutil
from contextlib import asynccontextmanager
from functools import partial

import httpx2
import pytest
from jinja2 import Environment, FileSystemBytecodeCache
from playwright.async_api import async_playwright, expect

from vault_runner.web.listener import on_port
from vault_runner.web.pages import templating
from vault_runner.web.server import serve_http

TOKEN = "a-token-for-tests"
_BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser")  # the quickest first
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


@pytest.fixture(autouse=True)
def templates_compiled_once(monkeypatch, tmp_path_factory):
    cache = FileSystemBytecodeCache(str(tmp_path_factory.getbasetemp()))
    monkeypatch.setattr(templating, "Environment", partial(Environment, bytecode_cache=cache))


@pytest.fixture
def token():
    return TOKEN


@pytest.fixture
def serve():
    @asynccontextmanager
    async def serve(host, names=()):
        with on_port("127.0.0.1", 0) as listener:
            async with serve_http(host, listener, TOKEN, names):
                yield listener.url

    return serve


@pytest.fixture
async def url(host, serve):
    async with serve(host) as address:
        yield address


@pytest.fixture
async def stranger(url):
    """A client with no token."""
    async with httpx2.AsyncClient(base_url=url, trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture
def api(stranger):
    stranger.headers["authorization"] = f"Bearer {TOKEN}"
    return stranger


@pytest.fixture
async def page(url, monkeypatch, tmp_path_factory):
    """A signed-in tab. A script error, a CSP breach, a 500 or an outside request fails a test."""
    chromium = next(filter(None, map(shutil.which, _BROWSERS)), None)
    if not chromium:
        (pytest.fail if "CI" in os.environ else pytest.skip)("No Chromium is on PATH.")
    expect.set_options(timeout=20_000)
    monkeypatch.setenv("NODE_COMPILE_CACHE", str(tmp_path_factory.getbasetemp() / "playwright"))
    faults = []
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium, args=_QUIET)
        tab = await (await browser.new_context(base_url=url)).new_page()
        tab.on("pageerror", faults.append)
        tab.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
        tab.on("request", lambda sent: sent.url.startswith(url) or faults.append(sent.url))
        tab.on("response", lambda reply: reply.status == 500 and faults.append(reply.url))
        assert (await tab.goto(f"/?token={TOKEN}")).ok
        yield tab
        await browser.close()
    assert faults == []
