import datetime

import pytest

from tokcert.console.errors import InputError
from tokcert_generator.spec.adrs import citation_problem, read_adrs

TEXT = """\
+++
id = "0001"
title = "Café"
status = "accepted"
date = 2026-01-31

[[rule]]
id = "0001.drops"
text = "It drops."
variants.keeps = "It keeps."
+++

## Context
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_adr_is_read_as_people_save_it(tmp_path, encoding):
    (tmp_path / "0001-a.md").write_bytes(("\n" + TEXT).replace("\n", "\r\n").encode(encoding))
    (tmp_path / "README.md").write_text("Not an ADR.")
    (adr,) = read_adrs(tmp_path)
    assert (adr.title, adr.date, adr.body) == ("Café", datetime.date(2026, 1, 31), "## Context")
    assert adr.rules[0].variants == {"keeps": "It keeps."}


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("+++\n\n", "", "has no front matter"),
        ('"accepted"', "accepted", "line 4"),
        ("title", "titel", "Did you mean title"),
        ("2026-01-31", '"2026-02-31"', "there is no day"),
        ('"0001"', '"0002"', "Name the file 0002-"),
        ("0001.drops", "0002.drops", "rule 0002.drops is in ADR 0001"),
        ("[[rule]]", '[[rule]]\nid = "0001.drops"\ntext = "A."\n[[rule]]', "twice"),
    ],
)
def test_a_bad_adr_is_refused(tmp_path, old, new, complaint):
    (tmp_path / "0001-a.md").write_text(TEXT.replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=complaint):
        read_adrs(tmp_path)


def test_two_adrs_cannot_share_a_number(tmp_path):
    for name in ("0001-a.md", "0001-b.md"):
        (tmp_path / name).write_text(TEXT, encoding="utf-8")
    with pytest.raises(InputError, match=r"0001-a\.md is ADR 0001 too"):
        read_adrs(tmp_path)


def test_a_citation_is_led_to_the_end_of_the_chain(tmp_path):
    for number, replaces in (("0001", []), ("0002", ["0001.drops"]), ("0003", ["0002.drops"])):
        text = TEXT.replace("0001", number).replace("text =", f"replaces = {replaces}\ntext =")
        (tmp_path / f"{number}.md").write_text(text, encoding="utf-8")
    adrs = read_adrs(tmp_path)
    assert citation_problem("0003.drops", adrs) is None
    expected = "cites 0001.drops, which 0002 replaced. Cite 0003.drops."
    assert citation_problem("0001.drops", adrs) == expected
    assert citation_problem("0003.drop", adrs).endswith("Did you mean 0003.drops?")
