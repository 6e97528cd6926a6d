"""Who is let in."""

import re

import httpx2
import pytest

from tests.support.vaults import VaultOnDisk
from vault_runner.host.host import Host
from vault_runner.web.api.routes import ROUTES

PAGES = ["/", "/new", "/settings", "/static/page.js", "/api/openapi.json", "/mcp", "/nothing"]


async def test_every_route_needs_the_token(stranger, token):
    calls = [(route.method, re.sub(r"{\w+}", "x", route.path)) for route in ROUTES.values()]
    for method, path in [*calls, *(("GET", path) for path in PAGES), ("POST", "/draft")]:
        assert (await stranger.request(method, path)).status_code == 401, path
    for wrong in ("Bearer wrong", "Bearer", f"Basic {token}", "Bearer é".encode()):
        reply = await stranger.get("/api/jobs", headers={"authorization": wrong})
        assert reply.status_code == 401
    assert (await stranger.get("/?token=wrong")).status_code == 401
    assert (await stranger.get(f"/api/jobs?token={token}")).status_code == 401


async def test_the_link_is_traded_for_a_cookie_that_is_not_the_token(stranger, token):
    reply = await stranger.get(f"/?token={token}")
    cookie = reply.headers["set-cookie"]
    assert (reply.status_code, reply.headers["location"]) == (303, "/")
    assert "HttpOnly" in cookie
    assert "SameSite=strict" in cookie
    assert token not in cookie
    page = await stranger.get("/")
    assert page.status_code == 200
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert "unsafe" not in page.headers["content-security-policy"]


async def test_two_vaults_do_not_sign_each_other_out(stranger, token, serve, tmp_path, model):
    async with Host(VaultOnDisk(tmp_path / "Other", model.url).root) as other, serve(other) as url:
        await stranger.get(f"/?token={token}")
        assert (await stranger.get(url)).status_code == 401
        await stranger.get(f"{url}/?token={token}")
        for address in ("/", url):
            assert (await stranger.get(address)).status_code == 200


async def test_a_foreign_host_or_origin_is_refused_token_or_not(api, url, vault):
    vault.add_job()
    foreign = [
        {"host": "rebound.example"},
        {"host": "127.0.0.1.rebound.example"},
        {"host": "[bad"},
        {"origin": "https://other.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "same-site", "sec-fetch-mode": "no-cors"},
    ]
    for headers in foreign:
        for extra in ({}, {"authorization": ""}):
            reply = await api.delete("/api/jobs/brief", headers=headers | extra)
            assert reply.status_code == 403, headers
    assert (await api.get("/api/jobs/brief", headers={"origin": url})).status_code == 200


async def test_an_allowed_name_is_let_in(host, serve, token):
    headers = {"authorization": f"Bearer {token}", "host": "BOX.example:443"}
    async with serve(host, ["box.example"]) as url, httpx2.AsyncClient(trust_env=False) as client:
        assert (await client.get(f"{url}/api/jobs", headers=headers)).status_code == 200


@pytest.mark.parametrize("path", ["/api/jobs", "/mcp"])
async def test_a_body_over_a_megabyte_is_refused(api, vault, path):
    async def in_chunks():
        for _ in range(11):
            yield b" " * 100_000

    vault.configure(serveMcp={"http": True})
    headers = {"content-type": "application/json", "accept": "application/json, text/event-stream"}
    for content in (b" " * 1_100_000, in_chunks()):
        assert (await api.post(path, content=content, headers=headers)).status_code == 413


async def test_mcp_answers_only_while_it_is_switched_on(api):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    hello["clientInfo"] = {"name": "test", "version": "1"}
    body = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
    api.headers["accept"] = "application/json, text/event-stream"
    assert (await api.post("/mcp", json=body)).status_code == 404
    await api.patch("/api/settings", json={"serveMcp": {"http": True}})
    assert "serverInfo" in (await api.post("/mcp", json=body)).text
