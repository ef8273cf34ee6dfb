"""A command line that can be pasted into the user's shell."""

import re
import shlex
import subprocess
import sys
from collections.abc import Sequence

import regex

# Joiners are left out, since Persian and Indic names need them.
UNSAFE_TO_SHOW = regex.compile(r"[[\p{C}\p{Zl}\p{Zp}]--[\u200c\u200d]]+", regex.V1)
_PLAIN_ON_WINDOWS = re.compile(r"[\w./\\:+-]+")


def command_line(words: Sequence[str]) -> str:
    return " ".join(map(windows_word if sys.platform == "win32" else posix_word, words))


def posix_word(word: str) -> str:
    """What a terminal would act on is spelt with printf."""
    spelt, done = "", 0
    for unsafe in UNSAFE_TO_SHOW.finditer(word):
        octal = "".join(f"\\{byte:03o}" for byte in unsafe[0].encode(errors="surrogateescape"))
        # The shell drops a line feed at the end of what printf gives, so that needs $'...'.
        escaped = f"$'{octal}'" if unsafe[0].endswith("\n") else f"\"$(printf '{octal}')\""
        spelt += (
            shlex.quote(word[done : unsafe.start()]) if unsafe.start() > done else ""
        ) + escaped
        done = unsafe.end()
    return spelt + (shlex.quote(word[done:]) if done < len(word) or not word else "")


def windows_word(word: str) -> str:
    """In double quotes, which cmd and PowerShell both take."""
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    # The space makes list2cmdline quote it.
    return '"' + subprocess.list2cmdline([f" {word}"])[2:]
