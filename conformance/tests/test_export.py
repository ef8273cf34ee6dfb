import json
import shutil
import subprocess
from pathlib import Path

import pytest
from running import certify, tokcert
from toy import Toy

from tokcert.judging.plan import Selection, plan
from tokcert.storage.canonical import sha256
from tokcert.suite.suite import Suite
from tokcert.suite.sweeps import fill

READER = Path(__file__).parents[2] / "examples" / "read-export.mjs"
GPT2 = ["gpt2", "gpt2-options", "gpt2-robustness"]


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export") / "new" / "vectors é"
    assert tokcert("export", folder, "--profile", "gpt2").code == 0
    return folder


def checks(suite, profiles):
    tasks = plan(suite, Selection(profiles=profiles))
    return [batch for task in tasks for batch in task.batches]


def test_an_export_holds_whole_profiles_and_no_others(exported):
    suite = Suite(exported)
    assert suite.manifest["profiles"] == GPT2
    assert checks(suite, ()) == checks(Suite(), GPT2)
    for name, digest in suite.manifest["files"].items():
        assert sha256((exported / name).read_bytes()) == digest
    assert not (exported / "models" / "bert-base-uncased").exists()
    assert (exported / "schemas" / "oracle.schema.json").exists()
    assert "Modified MIT License" in (exported / "THIRD-PARTY-NOTICES.md").read_text("utf-8")
    assert "Apache License" in (exported / "LICENSE").read_text("utf-8")


@pytest.mark.slow
def test_an_export_certifies(exported, tmp_path):
    outcome = certify(tmp_path, "--oracles", exported, "--profile", "gpt2", "tokenizers")
    assert (outcome.code, outcome.report["profiles"]["gpt2"]) == (0, "certified")


def runners_vectors(suite, profile):
    for batch in (batch for batch in checks(suite, [profile]) if not batch.needs):
        group = batch.group
        if group.is_bulk:
            continue
        if group.is_sweep:
            answers = suite.sweep_answers(group)
            expected = answers.expected.among(batch.indexes)
            layers = [runs.among(batch.indexes) for _, runs in answers.core]
            for point, text in zip(expected, fill(group.context, expected), strict=True):
                core = [layer[point] for layer in layers if point in layer]
                yield [group.case, group.model, text, expected[point], core]
        else:
            for record in (group.inputs[index] for index in batch.indexes):
                core = [answer["ids"] for _, answer in record.core]
                yield [group.case, group.model, record.text, record.answer["ids"], core]


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
@pytest.mark.slow
def test_the_node_reader_finds_the_checks_that_the_runner_makes(exported):
    lines = subprocess.check_output(["node", READER, exported, "gpt2"]).splitlines()
    keys = ("case", "model", "text", "ids", "core")
    vectors = [[vector[key] for key in keys] for vector in map(json.loads, lines)]
    assert sorted(vectors) == sorted(runners_vectors(Suite(exported), "gpt2"))
    assert {"sweep" in case for case, *_, core in vectors if core} == {True, False}


BULK_READER = """
import {{ readFileSync }} from "node:fs";
import {{ bulkInputs }} from {reader};
const {{ folder, groups, entries }} = JSON.parse(readFileSync(0, "utf8"));
for (const group of groups) {{
  const inputs = [...bulkInputs(folder, group, (id) => entries[id])];
  console.log(JSON.stringify(inputs.map((one) => [one.text, one.ids, one.decoded, one.offsets])));
}}
"""


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
@pytest.mark.parametrize("key", ["gpt2@vocab_merges", "bert-base-uncased@vocab_txt"])
@pytest.mark.slow
def test_the_node_reader_makes_the_bulk_inputs_that_the_runner_makes(key):
    suite = Suite()
    model = suite.models[key]
    groups = [group for group in suite.groups(model) if group.is_bulk and not group.robustness]
    given = {"folder": str(suite.folder), "groups": [group.to_json() for group in groups]}
    given["entries"] = dict(suite.vocabulary(model).tokens)
    script = BULK_READER.format(reader=json.dumps(READER.with_name("read-bulk.mjs").as_uri()))
    command = ["node", "--input-type=module", "-e", script]
    lines = subprocess.check_output(command, input=json.dumps(given).encode()).splitlines()
    for group, line in zip(groups, lines, strict=True):
        records = map(suite.recipe(group).__getitem__, range(group.count))
        assert json.loads(line) == [
            [
                one.input if isinstance(one.input, str) else None,
                one.token_ids,
                *map(one.answer.get, ("decoded", "offsets")),
            ]
            for one in records
        ], group.case


def test_a_folder_in_use_is_left_alone_and_an_empty_one_is_filled(tmp_path):
    toy, folder = Toy(tmp_path), tmp_path / "out"
    folder.mkdir()
    (folder / "mine").write_text("mine")
    for target in folder, folder / "mine", folder / "mine" / "below":
        assert tokcert("export", target, "--oracles", toy.oracles).code == 2
    assert [path.read_text() for path in folder.iterdir()] == ["mine"]
    (folder / "mine").unlink()
    assert tokcert("export", folder, "--oracles", toy.oracles).code == 0
    assert Suite(folder).digest == Suite(toy.oracles).digest


def test_a_failed_export_leaves_nothing(tmp_path):
    toy = Toy(tmp_path)
    assert "Did you mean bert?" in tokcert("export", tmp_path / "out", "--profile", "bret").err
    (toy.oracles / "vocab.txt").write_text("edited")
    outcome = tokcert("export", tmp_path / "out", "--oracles", toy.oracles)
    assert (outcome.code, "SHA-256 differs" in outcome.err) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["oracles"]
