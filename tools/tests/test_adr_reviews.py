"""ADRs under review, rewritten history, and folders that are copied or replaced."""

import shutil
import subprocess
from random import Random

import pytest
from adr_repository import Project

from tokcert.console.errors import InputError


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "repository", "docs/adr")
    project.write("0001")
    project.commit()
    return project


def land(project, how, branch="review"):
    if how == "rebase":
        project.git("rebase", "--force-rebase", "main")
    project.git("switch", "main")
    flag = {"merge": "--no-ff", "squash": "--squash"}.get(how, "--ff-only")
    project.git("merge", flag, branch)
    if how == "squash":
        project.commit()


def fresh_clone(project):
    """As CI has it, with no reflog."""
    project.git("clone", project.root, root := project.root.with_name("clone"))
    project.root, project.folder = root, root / project.folder.relative_to(project.root)


@pytest.mark.parametrize("how", ["merge", "squash", "rebase", "fast-forward"])
def test_a_new_adr_is_free_in_review_and_frozen_once_it_lands(project, how):
    project.git("switch", "-c", "review")
    project.write("0002")
    project.commit()
    project.write("0002", body="After a comment.").unlink()
    project.write("0003", body="After a comment.")
    project.commit()
    project.write("0003", body="After another.")
    project.commit()
    assert not project.problems(target="main")
    land(project, how)
    if how != "fast-forward":
        fresh_clone(project)
    assert not project.problems()
    assert not project.problems(target="main")
    project.write("0003", body="Too late.")
    project.commit()
    assert "edited" in project.problems()


@pytest.mark.parametrize("how", ["merge", "squash", "rebase", "fast-forward"])
def test_a_review_cannot_edit_what_its_target_accepted(project, how):
    project.git("switch", "-c", "review")
    project.write("0001", body="Edit.")
    project.commit()
    project.commit()
    assert "edited" in project.problems(target="main")
    land(project, how)
    assert "edited" in project.problems()


def test_a_merge_cannot_edit_the_adr_that_it_brings(project):
    project.git("switch", "-c", "review")
    project.write("0002")
    project.commit()
    project.git("switch", "main")
    project.git("merge", "--no-ff", "--no-commit", "review")
    project.write("0002", body="Slipped in.")
    assert "edited in the working tree" in project.problems()
    assert f"edited in commit {project.commit()[:10]}" in project.problems()


@pytest.mark.parametrize("target", ["main", "main~0"])
def test_a_branch_may_lag_behind_its_target(project, target):
    project.git("branch", "review")
    project.write("0002")
    project.commit()
    project.git("switch", "review")
    project.write("0003")
    project.commit()
    assert not project.problems(target=target)


@pytest.mark.parametrize("when", ["on its branch", "in the merge", "after the merge"])
def test_two_branches_that_took_one_number(project, when):
    project.git("branch", "review")
    project.write("0002", slug="first", body="First.")
    project.commit()
    project.git("switch", "review")
    second = project.write("0002", slug="second", body="Second.")
    project.commit()
    assert "Renumber one" in project.problems(target="main")
    if when != "on its branch":
        project.git("switch", "main")
        project.git("merge", "--no-commit" if when == "in the merge" else "--commit", "review")
        with pytest.raises(InputError, match="Renumber one"):
            project.run("check")
    second.unlink()
    project.write("0003", slug="second", body="Second.")
    project.commit()
    if when == "on its branch":
        assert not project.problems(target="main")
        land(project, "merge")
    assert project.run("check").exit_code == 0
    project.write("0003", slug="second", body="Edit.")
    assert "edited" in project.problems()


def test_an_adr_with_a_number_of_its_own_keeps_it(project):
    (project.folder / "0001-rule.md").unlink()
    project.write("0002")
    assert "renamed to 0002-rule.md" in project.problems()


@pytest.mark.parametrize("flag", ["base", "target"])
@pytest.mark.parametrize("rewrite", ["amend", "amend away", "rebase away"])
def test_rewritten_history_fails_against_what_was_pushed(project, flag, rewrite):
    path = project.write("0002")
    pushed = project.commit()
    if rewrite == "rebase away":
        (project.root / "later").touch()
        pushed = project.commit()
        project.git("rebase", "--onto", "HEAD~2", "HEAD~1")
    else:
        path.unlink() if rewrite == "amend away" else project.write("0002", body="Edit.")
        project.git("commit", "--all", "--amend", "--allow-empty", "-m", "another subject")
    assert not project.problems()
    assert "0002-rule.md: was accepted" in project.problems(**{flag: pushed})


def edited_copy(project, name):
    copy = shutil.copytree(project.folder, project.root / name)
    path = copy / "0001-rule.md"
    path.write_text(path.read_text().replace("Why", "Because"))
    return copy


def test_an_experimental_copy_may_be_deleted(project):
    for copy in (
        edited_copy(project, "edited"),
        shutil.copytree(project.folder, project.root / "same"),
    ):
        project.commit()
        shutil.rmtree(copy)
    project.commit()
    assert not project.problems()


@pytest.mark.parametrize("how", ["link", "same path", "its own path"])
def test_an_edited_copy_cannot_take_the_folders_place(project, how):
    copy = edited_copy(project, "copy")
    project.commit()
    shutil.rmtree(project.folder)
    if how == "link":
        project.folder.symlink_to("../copy")
    elif how == "same path":
        copy.rename(project.folder)
    else:
        project.folder = copy
    assert "edited" in project.problems()
    project.commit()
    assert "edited" in project.problems()


def test_a_nested_repository_cannot_take_the_folders_place(project):
    shutil.rmtree(project.folder)
    nested = Project(project.root / "docs", "adr")
    nested.write("0001", body="Edit.")
    nested.commit()
    with pytest.raises(InputError, match="leads into another repository"):
        project.problems()


def test_a_subtree_merge_brings_no_adrs_of_ours(project, tmp_path):
    other = Project(tmp_path / "other", "docs/adr")
    other.write("0001", body="Theirs.")
    other.write("0002")
    other.commit()
    project.git("fetch", other.root, "main")
    project.git("merge", "-s", "ours", "--no-commit", "--allow-unrelated-histories", "FETCH_HEAD")
    project.git("read-tree", "--prefix=vendor/", "-u", "FETCH_HEAD")
    assert not project.problems()
    project.commit()
    other.write("0003")
    other.commit()
    project.git("pull", "--no-rebase", "-X", "subtree=vendor", other.root, "main")
    assert (project.root / "vendor/docs/adr/0003-rule.md").exists()
    assert not project.problems()


def test_an_adr_with_cr_line_ends_is_frozen_too(project):
    path = project.write("0002")
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r"))
    project.commit()
    path.write_bytes(path.read_bytes().replace(b"Why", b"Because"))
    assert "edited" in project.problems()


@pytest.mark.parametrize("how", ["grafts", "replace"])
def test_a_graft_hides_nothing(project, how):
    project.write("0001", body="Edit.")
    head = project.commit()
    if how == "grafts":
        (project.root / ".git/info/grafts").write_text(f"{head}\n")
    else:
        project.git("replace", "--graft", head)
    assert "edited" in project.problems()


@pytest.mark.parametrize("is_moved", [False, True])
def test_a_failure_shows_the_lines_and_a_command_that_mends_it(project, is_moved):
    if is_moved:
        project.move_to("the [new] place")
    project.write("0001", body="Because.")
    project.commit()
    shown = project.problems()
    assert "    -Why.\n    +Because.\n" in shown
    commands = [line for line in shown.splitlines() if line.startswith("    git ")]
    subprocess.run(" && ".join(commands), shell=True, check=True, cwd=project.root)
    assert not project.problems()


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.slow
def test_random_histories_follow_the_plain_rule(project, seed):
    """Each ADR must be as it was when main first held it accepted."""
    random, files, frozen = Random(seed), {1: ("accepted", "Why.")}, {1: ("accepted", "Why.")}

    def change():
        number = random.randint(1, 4)
        fresh = random.choice(["accepted", "proposed"]), random.choice(["Why.", "Because."])
        files[number] = random.choice([fresh, fresh, None, *[frozen.get(number, fresh)] * 4])
        path = project.write(f"{number:04}", *(files[number] or ()))
        if files[number] is None:
            path.unlink()
        (project.folder / "README.md").write_text(str(random.random()))
        project.commit()

    def is_breached():
        return any(files.get(number) != state for number, state in frozen.items())

    for step in range(6):
        how = random.choice(["direct", "merge", "squash", "rebase"])
        if how == "direct":
            change()
        else:
            project.git("switch", "-c", f"review-{step}")
            for _ in range(random.randint(1, 3)):
                change()
            assert bool(project.problems(target="main")) == is_breached()
            land(project, how, f"review-{step}")
            project.git("reflog", "expire", "--expire=all", "--all")
        accepted = {number: one for number, one in files.items() if one and one[0] == "accepted"}
        frozen = accepted | frozen
        assert bool(project.problems()) == is_breached()


@pytest.mark.parametrize("how", ["merge", "rebase", "fast-forward"])
def test_an_edit_that_is_excused_as_review_is_listed(project, how):
    project.git("switch", "-c", "review")
    project.write("0002")
    project.commit()
    project.write("0002", body="After a comment.")
    project.commit()
    assert "0002-rule.md: is edited in commit" in project.run("check", "--target", "main").output
    land(project, how)
    edit = project.git("rev-parse", "review")
    result = project.run("check")
    assert result.exit_code == 0
    assert (
        f"0002-rule.md: is edited in commit {edit[:10]}, which is excused: it looks like part of "
        "the ADR's review, before the main branch had it."
    ) in result.output
