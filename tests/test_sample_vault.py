import json
from pathlib import Path

from vault_runner.settings.settings import read_settings
from vault_runner.settings.store import settings_file
from vault_runner.vault.syntax.links import LinkResolver, find_links

SAMPLE = Path(__file__).parents[1] / "sample_vault"
SAVED = json.loads(settings_file(SAMPLE / ".obsidian").read_text("utf-8"))


def test_every_sample_job_loads_and_only_those_of_the_demo_are_on():
    settings = read_settings(SAVED)
    assert not settings.warnings
    assert list(settings.jobs) == [job["id"] for job in SAVED["scheduledJobs"]]
    assert [job.id for job in settings.jobs.values() if job.enabled] == [
        "morning-brief",
        "inbox-filing",
    ]


def test_only_the_links_left_for_the_vault_health_job_are_broken():
    files = {path.relative_to(SAMPLE).as_posix(): path for path in SAMPLE.rglob("*.*")}
    texts = {name: path.read_text("utf-8") for name, path in files.items() if path.suffix == ".md"}
    texts |= {job["id"]: job.get("prompt", "") for job in SAVED["scheduledJobs"]}
    resolver = LinkResolver(files)
    broken = {
        link.target
        for source, text in texts.items()
        for link in find_links(text)
        if resolver.resolve(link.target, source) is None
    }
    assert broken == {"Rollback plan", "Summer menu"}
