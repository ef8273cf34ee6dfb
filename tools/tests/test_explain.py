import pytest

from tokcert_tools.cli import main


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("0146.keeps-unassigned", ["keeps code points", "gives [UNK] [100]", "drops-unassigned"]),
        ("0144.drops-unassigned", ["no longer holds", "0146.keeps-unassigned"]),
        (
            "144",
            ["Amended by 0146", "0144.drops-unassigned no longer holds", "0144.drops-controls"],
        ),
        ("0013.unknown-penalty", ["Permitted variant penalty-floor"]),
        ("bert/unassigned-kept", ['"a\\u0378b" gives [UNK] [100]']),
        ("drops-unassigned", ["Cn is dropped", "0146.keeps-unassigned", "gives"]),
        ("0208.control", ["  decode ", ' gives "']),
        ("0200.longest-match", ["tokcert_reference.models.wordpiece.WordPiece.longest_match"]),
        ("0210.ties", ["The reference has no code for it", "how to judge"]),
        ("0209.malformed", ["is refused"]),
    ],
)
@pytest.mark.slow
def test_explain_shows_the_text_in_force_with_examples(capsys, name, expected):
    assert main(["explain", name]) == 0
    out = capsys.readouterr().out
    assert [part for part in expected if part not in out] == []
    assert "deletes code points that Unicode has not assigned" not in out


def test_explain_suggests_a_name(capsys):
    assert main(["explain", "0146.keep-unassigned"]) == 2
    assert "Did you mean 0146.keeps-unassigned?" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("flags", "present", "absent"),
    [
        ([], "sentencepiece-bpe", "bert/unassigned-kept"),
        (["--cases"], "bert/unassigned-kept", "Profiles"),
        (["--rules"], "0146.keeps-unassigned", "0144.drops-unassigned"),
        (["--faults"], "drops-unassigned", "Profiles"),
        (["--models"], "xlmr-fairseq@sentencepiece", "Profiles"),
    ],
)
def test_list(capsys, flags, present, absent):
    assert main(["list", *flags]) == 0
    out = capsys.readouterr().out
    assert present in out
    assert absent not in out
