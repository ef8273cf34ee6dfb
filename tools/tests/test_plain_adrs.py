"""ADRs in the formats that teams already have."""

import json

import pytest
from adr_repository import Project

from tokcert.console.errors import InputError
from tokcert_generator.spec.adrs import read_adrs
from tokcert_tools.cli import main

BODY = "\n## Context\n\nThe status quo is slow.\n"
STYLES = {
    "section": "# 1. Use queues\n\nDate: 2024-01-02\n\n## Status\n\n{}\n" + BODY,
    "underlined": "Use queues\n===\n\nSTATUS\n---\n{}\n\nContext\n---\nThe status quo is slow.\n",
    "bullet": "# Use queues\n\n* Status: {}\n* Deciders: the team\n* Date: 2024-01-02\n" + BODY,
    "bold": "# Use queues\n\n**Status:** {}\n" + BODY,
    "yaml": '---\nstatus: "{}"\ndate: 2024-01-02\n---\n\n# Use queues\n' + BODY,
    "line": "0001 — Use queues\n\nStatus: {} · Date: 2024-01-02\n" + BODY,
}
each_style = pytest.mark.parametrize("style", STYLES)


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "repository", "docs/adr")
    (project.folder / "README.md").write_text("Our decisions.")
    (project.folder / "0000-template.md").write_text("# Title\n\n## Status\n\n{a | b}\n")
    (project.folder / "0001-diagram.png").write_bytes(b"\x89PNG")
    return project


def write(project, style, status, name="0001-use-queues.md"):
    (project.folder / name).write_text(STYLES[style].format(status), encoding="utf-8")
    return project.folder / name


@each_style
def test_the_status_moves_on_and_never_back(project, style):
    steps = ["proposed", "ACCEPTED", "Accepted, amended by ADR-0002"]
    steps.append("Superseded by [3. Use logs](0003-use-logs.md), amended by ADR-0002")
    for earlier, status in zip([None, *steps], steps, strict=False):
        write(project, style, status)
        project.commit()
        assert project.run("check").exit_code == 0
        if earlier:
            write(project, style, earlier)
            assert "set back to" in project.problems()


@each_style
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("slow", "quick"),
        ("Use queues", "Use logs"),
        ("Accepted", "Accepted for now"),
        ("Accepted", "Superseded by 0002, since we never meant it"),
        ("Accepted", "Accepted, amends 0002"),
        ("Accepted", "Rejected"),
        ("Accepted", ""),
    ],
)
def test_nothing_else_may_change(project, style, old, new):
    path = write(project, style, "Accepted")
    project.commit()
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    assert project.run("check").exit_code == 1


@pytest.mark.parametrize(
    ("style", "status"),
    [
        (
            "section",
            "Accepted\n\nAmended by [2. Two](0002-two.md)\n\nSuperceded by [3. X](0003-x.md)",
        ),
        ("section", "~~Accepted~~ Deprecated on 2025-01-01"),
        ("bullet", "superseded\n* Superseded by: [ADR-0002](0002-two.md)"),
        ("bold", "deprecated\n\nSuperseded by ADR 2 and ADR 3."),
        ("yaml", 'superseded"\nsuperseded-by: "0002'),
        ("line", "accepted, superseded in part by 0002"),
        ("line", "accepted · Amended by: 0002, 0003"),
    ],
)
def test_links_may_be_added_as_each_tool_writes_them(project, style, status):
    write(project, style, "Accepted")
    project.commit()
    assert not project.problems()
    write(project, style, status)
    assert not project.problems()


def test_every_file_whose_status_cannot_be_read_is_named(project, capsys):
    write(project, "section", "Mostly fine")
    (project.folder / "0002-notes.rst").write_text("No status.")
    (project.folder / "old").mkdir()
    write(project, "section", "Accepted", "old/0003-x.md")
    assert main(["adr", "check", "--dir", str(project.folder)]) == 2
    shown = "".join(capsys.readouterr())
    assert all(name in shown for name in ("0001-use-queues.md", "0002-notes.rst", "0003-x.md"))


def test_a_mixed_folder_is_found_checked_and_indexed(project, monkeypatch):
    write(project, "line", "accepted")
    write(project, "section", "Accepted\n\nAmends [1. Use queues](0001-use-queues.md)", "0002-b.md")
    project.write("0003", front='supersedes = ["0001"]')
    project.commit()
    monkeypatch.chdir(project.root)
    assert main(["adr", "check"]) == 0
    assert main(["adr", "index"]) == 0
    first = json.loads((project.folder / "index.json").read_bytes())["adrs"][0]
    assert (first["title"], first["date"]) == ("Use queues", "2024-01-02")
    assert (first["amended_by"], first["superseded_by"]) == (["0002"], ["0003"])


@each_style
def test_a_new_adr_follows_the_folders_style(project, style):
    write(project, style, "accepted", "ADR-009_use_queues.md")
    project.run("new", "Use logs", "--supersedes", "9")
    old, new = read_adrs(project.folder)
    assert (new.path.name, new.title, new.status) == ("ADR-010_use-logs.md", "Use logs", "proposed")
    assert (new.plain.style, new.supersedes) == (old.plain.style, ("0009",))
    assert not (project.folder / "index.json").exists()


def test_explain_finds_a_teams_own_rule_and_decision(project, capsys):
    write(project, "bullet", "accepted")
    project.write("0002", front='[[rule]]\nid = "0002.ours"\ntext = "Markers stay whole."')
    for name, said in (("0002.ours", "Markers stay whole."), ("1", "The status quo is slow.")):
        assert main(["explain", name, "--spec", str(project.folder)]) == 0
        assert said in capsys.readouterr().out
    with pytest.raises(InputError):
        project.run("new", "Other", "--amends", "0777")
