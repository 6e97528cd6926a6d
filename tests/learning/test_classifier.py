"""What is learnt, and from which notes. It is learnt in this process, which is quicker."""

import json
import random
from contextlib import closing

import pytest

from tests.support.library import BOOK, BREAD, prose, write_library
from vault_runner.learning.classifier import Classifier
from vault_runner.learning.features import features_of
from vault_runner.learning.learner import Learner
from vault_runner.learning.training_set import TrainingNotes
from vault_runner.vault.index import Index
from vault_runner.vault.index.storing import record_of
from vault_runner.vault.vault import Vault


@pytest.fixture
def training_notes(vault, tmp_path):
    def training_notes():
        with closing(Index(Vault(vault.root), tmp_path / "index.sqlite")) as index:
            return TrainingNotes(Vault(vault.root), index.files())

    return training_notes


@pytest.fixture
def guess(vault, training_notes):
    def guess(text, title="New", name=""):
        training = training_notes().for_property(name) if name else training_notes().for_folders()
        classifier = Classifier(Vault(vault.root), training)
        return classifier.guesses(record_of(f"Inbox/{title}.md", text), text, None, ())

    return guess


def test_a_note_s_kind_counts_where_its_words_do_not(vault, guess):
    for n in range(12):
        words = prose(("baking", "travel")[n % 2], n)
        vault.write(f"Books/{n}.md", BOOK + words)
        vault.write(f"Videos/{n}.md", f"---\nchannel: Some\n---\n{words}")
        vault.write(f"Thoughts/{n}.md", words)
    for start, folder in (
        (BOOK, "Books"),
        ("---\nchannel: Other\n---\n", "Videos"),
        ("", "Thoughts"),
    ):
        assert guess(start + prose("baking", 99))[0].value == folder


def test_a_jotting_with_no_properties_goes_by_its_words(vault, guess):
    write_library(vault)
    best = guess(BREAD)[0]
    assert (best.value, best.is_sure, len(best.alike)) == ("Recipes", True, 3)


def test_who_links_to_a_note_counts(vault, guess):
    for n in range(6):
        vault.write(f"Garden/g{n}.md", f"See [[g{(n + 1) % 6}]] and [[Shed]].")
        vault.write(f"Work/w{n}.md", f"See [[w{(n + 1) % 6}]] and [[Desk]].")
    assert [guess("See.", title)[0].value for title in ("Shed", "Desk")] == ["Garden", "Work"]


@pytest.mark.parametrize(
    ("cooking", "travel"),
    [
        ("面粉 黄油 烤箱 面团 酵母 蛋糕", "火车 酒店 护照 机票 行李 地图"),
        ("こむぎこ バター オーブン きじ ケーキ さとう", "でんしゃ ホテル きっぷ にもつ ちず ふね"),
        ("мука масло духовка тесто дрожжи сахар", "поезд отель паспорт билет багаж карта"),
    ],
)
def test_any_script_is_learnt_from(vault, guess, cooking, travel):
    def text(words, seed):
        return (" " if "мука" in cooking else "").join(random.Random(seed).sample(words.split(), 4))

    for n in range(5):
        vault.write(f"A/{n}.md", text(cooking, n))
        vault.write(f"B/{n}.md", text(travel, n))
    assert [guess(text(words, 9))[0].value for words in (cooking, travel)] == ["A", "B"]


def test_folders_that_follow_no_pattern_are_never_sure(vault, training_notes):
    chance = random.Random(1)
    for n in range(90):
        vault.write(f"{chance.choice('ABC')}/{n}.md", prose("baking", n))
    assert Classifier(Vault(vault.root), training_notes().for_folders()).rating == (90, 0, 0)


def test_special_folders_are_no_destination_for_an_ordinary_note(vault, guess):
    write_library(vault, each=2)
    vault.write(".obsidian/daily-notes.json", json.dumps({"format": "MMMM Do, YYYY"}))
    vault.write(".obsidian/app.json", json.dumps({"attachmentFolderPath": "Media"}))
    for n in (4, 5):
        for path in (f"Log/2026-10-0{n}", f"Days/May {n}th, 2026", f"_templates/{n}", f"Media/{n}"):
            vault.write(f"{path}.md", BREAD)
        vault.write(f"0 Inbox/{n}.md", BREAD)
        vault.write(f"Attachments/{n}.md", BREAD)
        vault.write(f"3 - Tags/Flour {n}.md", "")
        vault.write(f"Lists/Flour {n}.md", "# Flour\n```dataview\nlist from #baking\n```\n")
        vault.write(f"Runs/{n}.md", f"---\ncurtis: scheduled-run\n---\n{BREAD}")
    assert {each.value for each in guess(BREAD)} == {"Recipes", "Trips", "Books"}
    assert guess(BREAD, "2026-10-09")[0].value == "Log"


def test_structural_tags_are_not_offered(vault, guess):
    write_library(vault, each=5)
    for n in range(2):
        vault.write(f"Notes/{n}.md", f"#baking #status/new #0🌲 {BREAD}- [ ] Buy flour #task\n")
        vault.write(f"Lists/{n}.md", "---\ntags: [categories]\n---\n![[Flour.base]]\n")
    assert {each.value for each in guess(BREAD, name="tags")} == {"baking", "travel"}


def test_a_tag_that_nearly_every_note_has_is_no_topic(vault, training_notes):
    for n in range(10):
        vault.write(f"{n}.md", f"#zettel #{'ab'[n % 2]}x")
    assert training_notes().for_property("tags").values() == ["ax", "bx"]


@pytest.mark.parametrize(
    ("hidden", "text"),
    [
        ("tags", "---\ntags: [{}]\n---\nWords #{}\n"),
        ("due-state", '---\nDue state: "[[{}]]"\n---\nWords\ndue state:: {}\n'),
        ("", "Words [[{}/Note]] [more]({}/Note.md)\n"),
    ],
)
def test_what_is_to_be_chosen_leaves_no_trace_in_the_self_test(hidden, text):
    one, other = (text.format(value, value) for value in ("alpha", "gamma"))
    assert features_of(record_of("alpha/N.md", one), one, hidden) == features_of(
        record_of("gamma/N.md", other), other, hidden
    )


def test_it_learns_again_only_after_a_change_or_if_the_classifier_is_damaged(
    vault, training_notes, tmp_path
):
    write_library(vault, each=2)
    with Learner(Vault(vault.root), tmp_path / "learnt") as learner:
        first = learner.learn(training_notes().for_folders())
        made = first.file.stat()
        vault.write("Inbox/Bread.md", BREAD)
        assert learner.learn(training_notes().for_folders()).file.stat()[:2] == made[:2]
        vault.write("Recipes/Ra.md", BREAD)
        second = learner.learn(training_notes().for_folders())
        assert second.file != first.file
    second.file.write_bytes(b"cut off")
    with Learner(Vault(vault.root), tmp_path / "learnt") as learner:
        assert learner.learn(training_notes().for_folders()) == second
