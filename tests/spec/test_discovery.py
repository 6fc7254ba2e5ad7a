import pytest

from evalkit.spec.load import load_suites

SPEC = "agent: {python: 'a.py:f'}\ndataset: d.jsonl\n"


@pytest.fixture
def root(project):
    for name in ("evals/b.eval.yaml", "evals/deep/a.v2.eval.yml", "other/c.yaml", "[x]/d.eval.yaml"):
        project.write(name, SPEC)
    for name in ("evals/rows.yaml", "evals/node_modules/e.eval.yaml", "evals/.old/f.eval.yaml"):
        project.write(name, "- input: not a spec")
    return project.root


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        ([], ["b", "a"]),
        (["evals/deep"], ["a"]),
        (["other/c.yaml", "evals"], ["c", "b", "a"]),
        (["evals/*"], ["b", "a"]),
        (["other/*.yaml"], ["c"]),
        (["[x]"], ["d"]),
        (["evals/b.eval.yaml", "./evals/deep/../b.eval.yaml"], ["b"]),
    ],
)
def test_paths_folders_and_globs(root, paths, names):
    assert [suite.name for suite in load_suites(paths, root)] == names


def test_no_spec_is_an_error(project, refusal):
    assert "evalkit init" in refusal(load_suites, [], project.root)


@pytest.mark.parametrize("missing", ["evals/typo.eval.yaml", "other", "nowhere/*", "x" * 5000])
def test_one_path_that_matches_nothing_is_an_error(root, refusal, missing):
    assert f"{missing}: no spec found" in refusal(load_suites, ["evals", missing], root)


def test_two_suites_of_one_name(project, root, refusal):
    project.write("evals/z.eval.yaml", SPEC + "name: b")
    assert "evals/z.eval.yaml:3: evals/b.eval.yaml is also named 'b'" in refusal(load_suites, [], root)


def test_problems_of_every_spec_come_at_once(project, refusal):
    project.write("evals/a.eval.yaml", SPEC + "samples: 0")
    project.write("evals/b.eval.yaml", b"name: caf\xe9")
    first, second = refusal(load_suites, [], project.root).splitlines()
    assert first.startswith("evals/a.eval.yaml:3: samples must be at least 1")
    assert second.startswith("evals/b.eval.yaml:1: not UTF-8")
