"""The run folder reads back as it was written."""

import zipfile
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalkit.errors import EvalkitError
from evalkit.response import Response, ToolCall, Usage
from evalkit.runs.archive import pack, unpack
from evalkit.runs.records import FORMAT, Plan, Result, RowRecord, RunInfo, Sample, Spend, SuitePlan
from evalkit.runs.run import Run
from evalkit.runs.writer import RunWriter
from evalkit.spec.sections import GatePolicy

values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**63)
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)
shares = st.floats(0, 1)
responses = st.builds(
    Response,
    output=values,
    tool_calls=st.none() | st.lists(st.builds(ToolCall, st.text(), values, values), max_size=2),
    usage=st.none() | st.builds(Usage, st.none() | st.integers(0, 10**6)),
    model=st.none() | st.text(),
)
samples = st.builds(
    Sample,
    suite=st.just("s"),
    row=st.text(max_size=2),
    index=st.integers(0, 30),
    purpose=st.sampled_from(["planned", "round", "confirm", "top_up"]),
    status=st.sampled_from(["passed", "failed", "errored"]),
    score=st.none() | shares,
    response=st.none() | responses,
    error=st.text(),
    results=st.lists(
        st.builds(Result, st.text(), st.sampled_from(["passed", "failed"]), shares, st.text()), max_size=2
    ),
    spend=st.builds(Spend, st.integers(0, 3), st.integers(0, 3), st.none() | shares),
)


def written(folder, stored):
    suite = SuitePlan(
        name="s",
        spec="s.yaml",
        dataset="s.jsonl",
        policy=GatePolicy(),
        samples=3,
        total_rows=1,
        spec_digest="d",
    )
    plan = Plan(
        format=FORMAT, evalkit="0", info=RunInfo(id="id", created="now"), state="running", suites=[suite]
    )
    with closing(RunWriter(folder, plan)) as writer:
        (evidence,) = writer.run.suites.values()
        for name in dict.fromkeys(sample.row for sample in stored):
            writer.add_row(evidence, RowRecord(suite="s", id=name, question="q", checks="c"))
        for sample in stored:
            writer.add_sample(evidence, sample)
            writer.add_baseline_sample(evidence, sample)
        writer.finish()
    return writer.run


@given(st.lists(samples, max_size=4))
def test_a_run_survives_its_folder_and_its_zip(stored):
    with TemporaryDirectory() as scratch:
        live = written(Path(scratch, "run"), stored)
        pack(live, Path(scratch, "run.zip"))
        for run in (live, Run.open(live.folder), unpack(Path(scratch, "run.zip"), Path(scratch, "unzipped"))):
            assert (run.plan, run.suites["s", None].rows) == (live.plan, live.suites["s", None].rows)
            for name, row in run.suites["s", None].rows.items():
                own = [sample for sample in stored if sample.row == name]
                assert run.baseline_samples(row) == own
                assert run.samples(row) == sorted(own, key=lambda sample: sample.index)


def test_a_lone_surrogate_is_replaced(tmp_path):
    sample = Sample(
        suite="s", row="a", index=0, purpose="planned", status="passed", response=Response("a\ud800b")
    )
    run = Run.open(written(tmp_path / "run", [sample]).folder)
    assert run.samples(run.suites["s", None].rows["a"])[0].response.output == "a?b"


def test_only_the_run_s_own_files_leave_a_zip(tmp_path):
    pack(written(tmp_path / "run", []), tmp_path / "run.zip")
    with zipfile.ZipFile(tmp_path / "run.zip", "a") as archive:
        archive.writestr("../outside.txt", "x")
        archive.writestr("extra.py", "x")
    run = unpack(tmp_path / "run.zip", tmp_path / "deep" / "unzipped")
    assert sorted(path.name for path in (tmp_path / "deep").rglob("*.*")) == sorted(
        path.name for path in (tmp_path / "run").iterdir()
    )
    assert run.plan.state == "complete"


def test_a_zip_that_is_cut_short_or_too_large_is_refused(tmp_path):
    pack(written(tmp_path / "run", []), path := tmp_path / "run.zip")
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    with pytest.raises(EvalkitError, match="truncated"):
        unpack(path, tmp_path / "cut")
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("run.json", "{}")
        archive.getinfo("run.json").file_size = 5 * 2**30
    with pytest.raises(EvalkitError, match="more than the limit"):
        unpack(path, tmp_path / "large")
    assert not (tmp_path / "large").exists()
