"""The script of the GitHub Action, in the places where GitHub would run it."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from adr_repository import ENVIRONMENT, Project

SCRIPT = Path(__file__).parents[1] / "action.sh"

pytestmark = pytest.mark.skipif(not shutil.which("bash"), reason="bash is not installed")


def action(project, **variables):
    defaults = dict.fromkeys(["ADR_BASE", "RUN", "PUSHED_BEFORE", "GITHUB_BASE_REF"], "")
    defaults |= {"ADR_DIR": "decisions", "DEFAULT_BRANCH": "main", "GITHUB_REF_NAME": "main"}
    defaults |= {
        "PYTHON": sys.executable,
        "TOKCERT": str(Path(sys.executable).with_name("tokcert")),
    }
    environment = ENVIRONMENT | defaults | variables
    return subprocess.run(["bash", SCRIPT], cwd=project.root, env=environment).returncode


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "repository")
    project.write("0001")
    project.git("update-ref", "refs/remotes/origin/main", project.commit())
    return project


@pytest.mark.slow
def test_a_review_is_judged_by_its_target(project):
    for body in ("First.", "Second."):
        project.write("0002", body=body)
        project.commit()
    assert action(project, GITHUB_BASE_REF="main") == 0
    assert action(project, GITHUB_REF_NAME="review") == 0
    assert action(project) == 1


@pytest.mark.slow
def test_a_forced_push_is_judged_by_what_it_replaced(project):
    before = project.git("rev-parse", "HEAD")
    project.write("0001", body="Edit.")
    project.git("commit", "--all", "--amend", "--no-edit")
    assert action(project, PUSHED_BEFORE="0" * 40) == 0
    assert action(project, PUSHED_BEFORE=before) == 1


def test_a_run_writes_the_jobs_summary(project):
    summary = project.root / "summary.md"
    arguments = "reference --profile bert --select 'bert/sigma-*' --markdown mine.md"
    assert action(project, ADR_DIR="", RUN=arguments, GITHUB_STEP_SUMMARY=str(summary)) == 0
    assert "0 failed" in summary.read_text(encoding="utf-8")
    assert summary.read_bytes() == (project.root / "mine.md").read_bytes()
    assert action(project, ADR_DIR="") == 2
