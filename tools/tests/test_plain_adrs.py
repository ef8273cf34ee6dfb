"""ADRs in the formats that teams already have."""

import json
from random import Random

import pytest
from adr_repository import Project

from tokcert.console.errors import InputError
from tokcert_generator.spec.adrs import read_adrs
from tokcert_tools.adr.versions import forbidden_change, version_of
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
ALL_STYLES = STYLES | {
    "bold heading": "# Queues\n\n**Status**\n\n{}\n\nKeep n <= -5 in C++. It is approved.\n",
    "section with prose": "# Queues\n\n## Status\n\n{}\n\nIt is approved, if n <= 5.\n" + BODY,
    "adr-tools": "# 2. Queues\n\n## Status\n\n{}\n\nAmends [1. Logs](0001-logs.md)\n" + BODY,
    "prose on its line": "# Queues\n\nStatus: {} for C++, which is approved\nn <= 5\n" + BODY,
    "asciidoc": "= Queues\n\n== Status\n\n{}\n\n== Context\n\nIt is slow.\n",
    "attribute": "= Queues\n:status: {}\n:date: 2024-01-02\n\n== Context\n\nIt is slow.\n",
    "row": "# Queues\n\n| Key | Value |\n|---|---|\n| Status | {} |\n| Limit | <= 5 |\n" + BODY,
    "first row": "# Queues\n\n| Status | {} |\n|---|---|\n| Limit | <= 5 |\n" + BODY,
    "column": "# Queues\n\n| Date | Status | By |\n|--|--|--|\n| 2024-01-02 | {} | us |\n" + BODY,
    "first column": "# Queues\n\n| Status | By |\n|--|--|\n| {} | us |\n" + BODY,
    "hugo": '+++\ntitle = "Queues"\nstatus = "{}"\n+++\n' + BODY,
}
every_style = pytest.mark.parametrize("style", ALL_STYLES)
each_style = pytest.mark.parametrize("style", STYLES)


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "repository", "docs/adr")
    (project.folder / "README.md").write_text("Our decisions.")
    (project.folder / "0000-template.md").write_text("# Title\n\n## Status\n\n{a | b}\n")
    (project.folder / "0001-diagram.png").write_bytes(b"\x89PNG")
    return project


def write(project, style, status, name="0001-use-queues.md"):
    (project.folder / name).write_text(ALL_STYLES[style].format(status), encoding="utf-8")
    return project.folder / name


@every_style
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


def version(text):
    return version_of("0001-x.md", text.encode())


@every_style
@pytest.mark.parametrize(
    "status", ["Accepted", "Superseded by [3. X](0003-x.md)", "Proposed -> Accepted", "Mostly fine"]
)
def test_one_character_changed_outside_the_status_is_always_a_breach(style, status):
    random, (before, after) = Random(f"{style} {status}"), ALL_STYLES[style].split("{}")
    text = before + status + after
    old = version(text)
    assert old.rank
    # A file's last line end is no part of its text.
    for at in [*range(len(before)), *range(len(before + status), len(text) - 1)]:
        other = random.choice([one for one in "aZ7 \n#*_-+<>=|:.,\"'`~[(é" if one != text[at]])
        edits = [text[:at] + other + text[at + 1 :], text[:at] + text[at + 1 :]]
        # What is put right after the value may be a part of it.
        edits += [text[:at] + other + text[at:]] if at != len(before + status) else []
        for edited in edits:
            assert forbidden_change(old, version(edited)), edited


@every_style
def test_the_command_fails_for_such_a_change(project, style):
    path = write(project, style, "Accepted")
    project.commit()
    text = path.read_text(encoding="utf-8")
    at = Random(style).choice(range(text.index("Accepted") + len("Accepted"), len(text) - 1))
    path.write_text(f"{text[:at]}%{text[at + 1 :]}", encoding="utf-8")
    assert project.run("check").exit_code == 1


@pytest.mark.parametrize(
    ("text", "is_free"),
    [
        *(
            (ALL_STYLES[style].format("Proposed"), True)
            for style in ALL_STYLES
            if "prose on" not in style
        ),
        ("# X\n\nStatus: **Draft** (2024-01-02), by the team\n", True),
        ("# X\n\nStatus: Proposed -> Accepted\n", False),
        ("# X\n\nStatus: Proposed, and since accepted\n", False),
        ("# X\n\nStatus: Open source only\n", False),
        ("# X\n\nStatus: rejected\n", False),
        ("# X\n\nStatus: on hold\n", False),
        ("# X\n\n## Status\n\nProposed\n\nAccepted by the board\n", False),
        ("---\nstatus: accepted\n---\n# X\n\n## Status\n\nProposed\n", False),
        ("# X\n\n```yaml\nstatus: proposed\n```\n", False),
        ("# X\n\n<!--\nstatus: proposed\n-->\n", False),
        ("# X\n\n## Context\n\nStatus: open\n", False),
        ("# X\n\n| Option | Status |\n|--|--|\n| a | open |\n| b | open |\n", False),
        ("# X\n\nNo status.\n", False),
    ],
)
def test_only_a_plain_draft_is_free(text, is_free):
    assert (not version(text).rank) == is_free


@pytest.mark.parametrize(
    "name",
    [
        "DR-001-x.md",
        "old/0001-x.md",
        "use-queues.adoc",
        "0002-x/README.md",
        "0003-templates-in-go.md",
    ],
)
@pytest.mark.parametrize("status", ["Accepted", "Partly superseded", "Mostly fine", ""])
def test_a_record_is_frozen_wherever_it_is_and_whatever_it_says(project, name, status):
    (project.folder / name).parent.mkdir(exist_ok=True)
    path = write(project, "section", status, name)
    project.commit()
    assert project.run("check").exit_code == 0
    path.write_text(path.read_text().replace("slow", "quick"))
    assert f"is edited in commit {project.commit()[:10]}." in project.problems()


def test_each_text_file_that_is_passed_over_is_listed(project):
    write(project, "section", "Accepted")
    (project.folder / "0001-diagram.png").write_bytes(b"\x89PNG\0")
    (project.folder / "0001-flow.puml").write_text("a -> b")
    shown = project.run("check").output.replace(f"NOTE  {project.folder}/", "").splitlines()
    assert shown[:-1] == [
        "0000-template.md: is passed over, as it is a template.",
        "0001-flow.puml: is passed over, as it is no Markdown, AsciiDoc, reStructuredText, Org or "
        ".txt file.",
        "README.md: is passed over, as it is about the folder.",
    ]


@pytest.mark.parametrize("style", ["yaml", "bullet", "line"])
def test_the_date_moves_with_the_status_and_not_alone(style):
    old = STYLES[style].format("accepted")
    later = old.replace("2024-01-02", "2025-06-07")
    assert forbidden_change(version(old), version(later))
    superseded = later.replace("accepted", "superseded by ADR-0005")
    assert not forbidden_change(version(old), version(superseded))


def test_adr_tools_may_supersede_a_record_that_amends_another():
    old = ALL_STYLES["adr-tools"].format("Accepted")
    link = "md)\n\nSuperceded by [3. X](0003-x.md)\n"
    new = old.replace("Accepted\n\n", "").replace("md)\n", link)
    assert not forbidden_change(version(old), version(new))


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


@pytest.mark.parametrize(
    ("line", "change"),
    [
        ("Raised by 5", "edited"),
        ("Multiplied by [2]", "edited"),
        ("Superseded by 5", None),
        ("Clarified by ADR-5", None),
        ("Clarified by [5. Logs](0005-logs.md)", None),
    ],
)
def test_a_line_added_below_the_status_must_be_a_link(line, change):
    old, new = (
        version_of("0001-queues.md", STYLES["section"].format(status).encode())
        for status in ("Accepted", f"Accepted\n\n{line}")
    )
    assert forbidden_change(old, new) == change
