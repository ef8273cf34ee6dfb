"""A real git repository with a small spec in it."""

import os
import subprocess

from typer.testing import CliRunner

from tokcert_tools.adr.history import check_history
from tokcert_tools.commands.adr import app

ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
ENVIRONMENT |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


class Project:
    def __init__(self, root, folder="decisions"):
        self.root = root
        self.folder = root / folder
        self.folder.mkdir(parents=True)
        self.clock = 1_700_000_000
        self.git("init", "-b", "main")

    def git(self, *arguments, check=True):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        command = ["git", *identity, *map(str, arguments)]
        # Each command comes some minutes after the last, as a person's would.
        self.clock += 300
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{self.clock} +0000")
        done = subprocess.run(
            command,
            cwd=self.root,
            env=ENVIRONMENT | dates,
            check=check,
            capture_output=True,
            text=True,
        )
        return done.stdout.strip()

    def write(self, number, status="accepted", body="Why.", front="", slug="rule"):
        path = self.folder / f"{number}-{slug}.md"
        head = f'id = "{number}"\ntitle = "T"\nstatus = "{status}"\ndate = 2026-01-01'
        path.write_text(f"+++\n{head}\n{front}\n+++\n\n{body}\n", encoding="utf-8")
        return path

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "step")
        return self.git("rev-parse", "HEAD")

    def problems(self, base=None, target=None):
        return "\n".join(check_history(self.folder, base, target).problems)

    def move_to(self, folder):
        self.folder = self.folder.rename(self.root / folder)

    def run(self, *arguments):
        arguments = [*arguments, "--dir", str(self.folder)]
        return CliRunner().invoke(app, arguments, catch_exceptions=False)
