import json

import pytest
from adr_repository import Project

from tokcert.console.errors import InputError
from tokcert_generator.spec.adrs import read_adrs


def rule(rule_id, replaces=None):
    edge = f'replaces = ["{replaces}"]' if replaces else ""
    return f'[[rule]]\nid = "{rule_id}"\ntext = "So."\n{edge}\n'


def cite(project, rule_id):
    cases = project.root / "spec/cases"
    cases.mkdir(exist_ok=True)
    case = f'[[case]]\nid = "one"\nrules = ["{rule_id}"]\nmodels = ["gpt2"]\ntexts = ["a"]\n'
    (cases / "mine.toml").write_text(case)


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "repository", "spec/adr")
    project.write("0001", front=rule("0001.drops"))
    project.write("0002", front='amends = ["0001"]\n' + rule("0002.keeps", "0001.drops"))
    cite(project, "0002.keeps")
    project.run("index")
    project.commit()
    return project


def failure(project):
    result = project.run("check")
    assert result.exit_code == 1
    return result.output


@pytest.mark.parametrize("folder", ["spec", "spec/adr"])
def test_a_sound_spec_passes_by_either_folder(project, folder):
    project.folder = project.root / folder
    result = project.run("check")
    assert result.exit_code == 0
    note, verdict = result.output.splitlines()
    assert note.endswith(".gitattributes: is passed over, as it is hidden.")
    assert verdict == "OK  ADRs: 2, frozen in git: 2, standing rules: 1, cases: 1"


def test_adrs_with_no_spec_say_that_no_case_was_checked(project):
    project.move_to("decisions")
    result = project.run("check")
    assert result.exit_code == 0
    assert "no cases were checked" in result.output


def test_the_index_has_the_reverse_edges_and_goes_stale(project):
    project.write("0003", "proposed", front='supersedes = ["0001"]')
    assert "index.json: is stale" in failure(project)
    project.run("index")
    first = json.loads((project.folder / "index.json").read_text())["adrs"][0]
    assert (first["amended_by"], first["superseded_by"]) == (["0002"], ["0003"])
    assert first["replaced_by"] == {"0001.drops": ["0002.keeps"]}
    (project.folder / "index.json").unlink()
    assert project.run("check").exit_code == 0


def test_parallel_branches_do_not_conflict_in_the_index(project):
    for branch, number in (("one", "0003"), ("two", "0004")):
        project.git("switch", "-c", branch, "main")
        project.write(number, front='amends = ["0002"]')
        project.run("index")
        project.commit()
    project.git("merge", "one")
    assert project.run("check").exit_code == 0


@pytest.mark.parametrize(
    ("front", "complaint"),
    [
        ('amends = ["0009"]', "amends 0009, and there is no such ADR"),
        ('supersedes = ["0003"]', "in a circle, 0003 -> 0003"),
        (rule("0003.new", "0002.keeps"), "Add 0002 to `amends`"),
        (rule("0003.new", "0002.keps"), "no ADR declares. Did you mean 0002.keeps?"),
        (rule("0003.new"), "rule 0003.new has no case"),
    ],
)
def test_a_bad_link_fails(project, front, complaint):
    project.write("0003", "proposed", front=front)
    assert complaint in failure(project)


def test_citing_a_replaced_rule_names_the_replacement(project):
    cite(project, "0001.drops")
    assert "cites 0001.drops, which 0002 replaced. Cite 0002.keeps." in failure(project)


def test_a_mangled_accepted_adr_is_a_breach_and_a_mangled_draft_a_bad_file(project):
    (project.folder / "0003-draft.md").write_text(rule("0003.new"))
    with pytest.raises(InputError, match="has no front matter"):
        project.run("check")
    (project.folder / "0001-rule.md").write_text("nonsense")
    assert "is edited in the working tree" in failure(project)


def test_a_linked_adr_fails_and_its_name_stays_text(project):
    path = project.write("0003", slug="\x1b[2J")
    path.symlink_to(path.rename(project.root / "elsewhere.md"))
    assert r"0003-\x1b[2J.md: is a link" in failure(project)


def test_no_adrs_is_no_pass(tmp_path):
    with pytest.raises(InputError, match="holds no ADR"):
        Project(tmp_path / "empty").run("check")


def test_a_loop_of_links_is_a_bad_folder(project):
    project.folder = project.root / "loop"
    project.folder.symlink_to("loop")
    with pytest.raises(InputError, match="cannot be read"):
        project.run("check")


def test_new_takes_the_next_number_and_then_asks_only_for_a_case(project):
    title = 'BERT\'s "café" {x} \\ +++'
    project.run("new", title, "--amends", "0002")
    adr = read_adrs(project.folder)[-1]
    assert (adr.path.name, adr.title, adr.amends) == ("0003-berts-cafe-x.md", title, ("0002",))
    _, problem, _ = failure(project).splitlines()
    assert "has no case" in problem


@pytest.mark.parametrize("arguments", [[" "], ["a\nb"], ["a", "--supersedes", "7"]])
def test_new_writes_nothing_on_bad_input(project, arguments):
    with pytest.raises(InputError):
        project.run("new", *arguments)
    assert not project.git("status", "--short")
