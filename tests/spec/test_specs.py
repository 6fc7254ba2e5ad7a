import subprocess
import sys

import pytest

from evalkit.spec.load import load_suites


def test_every_problem_is_reported_at_once_with_its_line(read, refusal):
    spec = """
        agent:
          python: a.py:f
          timout: 5
        samples: many
        assertions:
          - contain: x
          - contains: x
            wieght: 2
          - matches: "("
        gate:
          min_score: 70
        samples: 2
    """
    problems = refusal(read.suite, spec).replace("evals/a.eval.yaml:", "").splitlines()
    assert problems.pop(5).startswith("9: /(/ is not a valid regular expression")
    assert problems == [
        "12: the key 'samples' is repeated. Keep one, or start a new item with '- '.",
        "3: unknown key 'timout' in agent. Did you mean 'timeout'?",
        "4: samples must be a whole number or auto, but it is 'many'.",
        "6: unknown assertion 'contain'. Did you mean 'contains'?",
        "8: unknown key 'wieght' in contains. Did you mean 'weight'?",
        "11: gate.min_score must be at most 1, but it is 70.",
    ]


@pytest.mark.parametrize(
    ("spec", "problem"),
    [
        ("agent: {timeout: 1}", "agent needs one of: python, command"),
        ("agent: {python: 'a.py:f', model: m}", "agent has python and model. Keep exactly one."),
        ("agent: {python: 'a.py:f', system: hi}", "agent.system goes only with agent.model"),
        ("agent: {command: [a], setup: f}", "agent.setup goes only with agent.python"),
        ("agent: {command: node a.js}", "agent.command must be a list"),
        ("agent: {command: []}", "agent.command must not be empty"),
        ("agent: {python: a.py}", "must be file.py:function"),
        ("agent: {http: {ur: x}}", "Did you mean 'url'?"),
        ("agent: {python: 'a.py:f', samples: 2}", "It belongs at the top of the spec"),
        ("min_score: 0.5", "It belongs under 'gate:'"),
        ("dataset: {input: q}", "dataset needs one of: path, python"),
        ("dataset: {path: a.csv, python: 'a.py:f'}", "Keep exactly one"),
        ("dataset: {path: a.csv, imput: q}", "Did you mean 'input'?"),
        ("dataset: [hello]", "a row is a mapping"),
        ("judge: {concurrency: '{{ n }}'}", "judge.concurrency must be a whole number"),
        ("models: [a, a]", "more than once"),
        ("env: ['${KEY}']", "bare name"),
        ("prices: {m: {input: 1}}", "prices.m needs the key 'output'"),
        ("samples: 2.5", "must be a whole number"),
        ("name: a\n---\nname: b", "a second YAML document"),
        ("assertions: [not_empty]", "an assertion is like '- not_empty: true'"),
        ("assertions: [{contains: a}, {weight: 2}]", "names no assertion"),
        ("assertions: [{contains: a, equals: b}]", "contains and equals are in one entry"),
        ("assertions: [{type: contains, value: b}]", "an assertion is named by a key"),
        ("assertions: [{contains: [a, b]}]", "contains must be text, but it is a list"),
        ("assertions: [{contains: }]", "contains must be text, but it is empty"),
        ("assertions: [{contains: a, when: }]", "when must be text"),
        ("assertions: [{contains: a, when: 'a =='}]", "not a valid expression"),
        ("assertions: [{contains: '{{ a'}]", "is not closed"),
        ("assertions: [{contains: a, name: '{{ id }}'}]", "name cannot hold a placeholder"),
        ("assertions: [{contains: '{{ a }}', weight: -1}]", "weight must be at least 0"),
        ("assertions: [{tool_calls: [{name: a, argumets: {}}]}]", "Did you mean 'arguments'?"),
    ],
)
def test_refusals(read, refusal, spec, problem):
    assert problem in refusal(read.suite, spec)


@pytest.mark.parametrize("typed", [".nan", "NaN", ".inf", "1e999", "high", "70%", "true", "[1]"])
@pytest.mark.parametrize("spec", ["gate: {min_score: X}", "assertions: [{judge: Is good, threshold: X}]"])
def test_a_threshold_must_be_a_number(read, refusal, spec, typed):
    assert "must be a number" in refusal(read.suite, spec.replace("X", typed))


def test_a_key_in_place_of_its_variable_is_not_echoed(read, refusal):
    message = refusal(read.suite, "judge: {api_key_env: sk-abc123}")
    assert "bare name" in message
    assert "abc123" not in message


@pytest.mark.parametrize("text", ["", "# nothing yet", "- a", "words"])
def test_a_spec_is_a_mapping(project, refusal, text):
    project.write("evals/a.eval.yaml", text)
    assert "evals/a.eval.yaml:1: a spec is a mapping" in refusal(load_suites, [], project.root)


def test_values_take_their_declared_types(read):
    spec = read.suite("""
        name: 1.10
        agent: {command: [run, 0755, 1.0, no, True]}
        samples: 03
        judge: {params: {temperature: 0.70, stream: False, user: no}}
        embeddings:
        gate: {min_score: 0.70, require_baseline: yes, accept: {007: 12:30}}
    """).spec
    assert (spec.name, spec.samples) == ("1.10", 3)
    assert spec.agent.command == ["run", "0755", "1.0", "no", "True"]
    assert repr(spec.judge.params) == "{'temperature': 0.7, 'stream': False, 'user': 'no'}"
    assert (spec.gate.min_score, spec.gate.require_baseline) == (0.7, True)
    assert spec.gate.accept == {"007": "12:30"}


def test_the_environment_names_models_only_where_the_spec_does_not(read, monkeypatch):
    monkeypatch.setenv("EVALKIT_JUDGE_MODEL", "judge-of-environment")
    monkeypatch.setenv("EVALKIT_EMBEDDINGS_MODEL", "embedder")
    assert read.suite("judge: {model: own}").spec.judge.model == "own"
    spec = read.suite().spec
    assert (spec.judge.model, spec.embeddings.model) == ("judge-of-environment", "embedder")


def test_bare_fields_do_not_import_jinja(read, project):
    read.suite("assertions: [{contains: 'a {{ row.input }}', when: input}]")
    program = """if True:
        import pathlib, sys
        from evalkit.spec import binding, datasets, load
        (suite,) = load.load_suites([], pathlib.Path(sys.argv[1]))
        ((check,),) = binding.bind(suite, datasets.load_dataset(suite, suite.folder), None)
        print(check.value, "jinja2" in sys.modules)
    """
    assert subprocess.check_output([sys.executable, "-c", program, project.root], text=True) == "a hi False\n"
