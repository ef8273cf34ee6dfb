import shutil

import pytest
from adr_repository import Project

from tokcert.console.errors import InputError
from tokcert_tools.adr.history import check_history


@pytest.fixture
def project(tmp_path):
    """0001 is accepted and 0002 proposed."""
    project = Project(tmp_path / "mon dépôt", "décisions [1]")
    project.write("0001")
    project.write("0002", "proposed")
    project.commit()
    return project


def problems(project, base=None):
    return "\n".join(check_history(project.folder, base).problems)


def link_to_copy(path):
    path.symlink_to(path.rename(path.parent.parent / "copy.txt"))


CHANGES = [
    ("edited", lambda path: path.write_text(path.read_text().replace("Why", "Because"))),
    ("edited", lambda path: path.write_text(path.read_text() + "More.\n")),
    ("edited", lambda path: path.write_bytes(b"\xff")),
    ("set back to proposed", lambda p: p.write_text(p.read_text().replace("accepted", "proposed"))),
    ("renamed to 0001-é.md", lambda path: path.rename(path.with_name("0001-é.md"))),
    ("deleted", lambda path: path.unlink()),
    ("deleted", lambda path: shutil.rmtree(path.parent)),
    ("deleted", link_to_copy),
]


@pytest.mark.parametrize(("word", "change"), CHANGES)
def test_a_change_is_caught_on_disk_staged_and_committed(project, word, change):
    change(project.folder / "0001-rule.md")
    assert f"is {word} in the working tree" in problems(project)
    project.git("add", "-A")
    assert f"is {word} in the staged changes" in problems(project)
    guilty = project.commit()
    project.commit()
    assert f"is {word} in commit {guilty[:10]}" in problems(project)


def test_a_proposed_adr_is_free_until_its_acceptance_is_committed(project):
    project.write("0002", "proposed", "Second thoughts.")
    project.commit()
    project.write("0002", body="Third thoughts.")
    project.git("add", "-A")
    project.write("0002", body="Last thoughts.")
    assert not problems(project)
    project.commit()
    assert check_history(project.folder, None).frozen == 2


def test_a_staged_edit_is_caught_behind_a_clean_file(project):
    project.write("0001", body="Edit.")
    project.git("add", "-A")
    project.write("0001")
    assert "edited in the staged changes" in problems(project)


def test_a_reverted_edit_passes_and_a_later_base_forgives_one_that_stands(project):
    project.write("0001", body="Edit.")
    project.commit()
    project.git("revert", "--no-edit", "HEAD")
    assert not problems(project)
    project.write("0001", body="Edit.")
    project.commit()
    assert "edited" in problems(project, "HEAD~1")
    assert not problems(project, "HEAD")
    project.write("0001", body="Again.")
    assert "edited in the working tree" in problems(project, "HEAD")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_line_ends_and_encodings_are_no_edit(project, encoding):
    path = project.folder / "0001-rule.md"
    path.write_bytes(path.read_text().rstrip().replace("\n", "\r\n").encode(encoding))
    assert not problems(project)
    project.commit()
    assert not problems(project)


def test_a_file_that_never_was_a_valid_adr_can_be_mended(project):
    project.write("0003", front='amend = ["0001"]')
    project.commit()
    project.write("0003", front='amends = ["0001"]')
    assert not problems(project)


@pytest.fixture
def forked(project):
    """`side` edits 0002 while it is proposed there. `main` accepts it."""
    project.git("switch", "-c", "side")
    project.write("0002", "proposed", "From the side.")
    project.commit()
    project.git("switch", "main")
    project.write("0002")
    project.commit()
    return project


def test_a_merge_that_keeps_the_accepted_text_passes(forked):
    forked.git("merge", "-s", "ours", "side")
    assert not problems(forked)


def test_a_merge_that_brings_an_edit_fails(forked):
    forked.git("merge", "--no-commit", "-s", "ours", "side")
    forked.write("0002", body="From the side.")
    assert f"edited in commit {forked.commit()[:10]}" in problems(forked)


def test_a_merge_cannot_drop_what_its_second_parent_accepted(forked):
    forked.git("switch", "side")
    assert not problems(forked, "main")
    forked.git("merge", "--no-commit", "-s", "ours", "main")
    assert "set back to proposed" in problems(forked)
    forked.commit()
    assert "set back to proposed in commit" in problems(forked)
    assert "set back to proposed in commit" in problems(forked, "main")


@pytest.mark.parametrize(("strategy", "stands"), [("ours", False), ("ort", True)])
def test_an_edit_on_a_branch_counts_if_the_merge_keeps_it(project, strategy, stands):
    project.git("switch", "-c", "side")
    project.write("0001", body="Edit.")
    guilty = project.commit()
    project.git("switch", "main")
    project.git("merge", "--no-ff", "-s", strategy, "side")
    assert (guilty[:10] in problems(project)) == stands


def test_an_old_branch_does_not_revive_what_the_base_forgave(project):
    project.git("switch", "-c", "side")
    project.write("0003", "proposed")
    project.commit()
    project.git("switch", "main")
    project.write("0001", body="Forgiven.")
    base = project.commit()
    project.git("merge", "side")
    assert not problems(project, base)


def test_the_folder_may_move_and_its_history_follows(project):
    for name in ("second", "third"):
        project.move_to(name)
        assert not problems(project)
        project.commit()
    assert not problems(project)
    project.move_to("fourth")
    project.write("0001", body="Slipped in.")
    assert "edited in the working tree" in problems(project)
    project.commit()
    assert "edited in commit" in problems(project)


def test_a_move_in_two_steps_cannot_lose_an_adr(project):
    project.write("0002")
    project.commit()
    old, project.folder = project.folder, project.root / "new"
    project.folder.mkdir()
    project.write("0002")
    project.commit()
    shutil.rmtree(old)
    project.commit()
    assert "0001-rule.md: was accepted" in problems(project)


def test_a_link_to_the_folder_is_followed(project):
    link = project.folder
    project.move_to("real")
    link.symlink_to("real")
    project.folder = link
    project.commit()
    assert not problems(project)
    project.write("0001", body="Edit.")
    assert "edited" in problems(project)


def test_another_spec_in_the_repository_is_not_ours(project):
    ours, project.folder = project.folder, project.root / "other"
    project.folder.mkdir()
    project.write("0001", body="Theirs.")
    project.commit()
    shutil.rmtree(project.folder)
    project.commit()
    project.folder = ours
    assert not problems(project)


def test_adrs_may_lie_at_the_top_of_a_repository_with_no_commits(tmp_path):
    project = Project(tmp_path / "new", ".")
    project.write("0001")
    assert not problems(project)
    project.commit()
    project.write("0001", body="Edit.")
    assert "edited" in problems(project)


def test_a_hooks_environment_does_not_hide_the_history(project, monkeypatch):
    monkeypatch.setenv("GIT_DIR", str(project.root / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/index")
    project.write("0001", body="Edit.")
    assert "edited in the working tree" in problems(project)


@pytest.mark.parametrize("base", [None, "HEAD"])
def test_a_shallow_clone_is_refused(project, tmp_path, base):
    project.commit()
    project.git("clone", "--depth", "1", project.root.as_uri(), tmp_path / "clone")
    with pytest.raises(InputError, match="git fetch --unshallow"):
        check_history(tmp_path / "clone" / project.folder.name, base)


@pytest.mark.parametrize("base", ["nowhere", "", "--all", "HEAD^{tree}", "^HEAD", "f" * 40])
def test_a_bad_revision_is_refused(project, base):
    with pytest.raises(InputError, match="names no commit"):
        problems(project, base)


def test_a_folder_outside_git_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    with pytest.raises(InputError, match="has no git history"):
        check_history(tmp_path, None)


@pytest.mark.parametrize(("word", "change"), [CHANGES[0], CHANGES[3], CHANGES[4], CHANGES[5]])
def test_the_change_is_blamed_and_not_a_later_move(project, word, change):
    change(project.folder / "0001-rule.md")
    guilty = project.commit()
    project.move_to("elsewhere")
    project.commit()
    assert f"is {word} in commit {guilty[:10]}." in problems(project)


def test_an_edit_that_was_undone_is_not_blamed_and_each_later_one_is(project):
    commits = []
    for body in ("Undone.", "Why.", "First.", "Second."):
        project.write("0001", body=body)
        commits.append(project.commit()[:10])
    assert f"in commit {commits[2]}, and changed again in {commits[3]}." in problems(project)
