"""Files of a small repository whose agent is deterministic, and whose answers name their commit's version."""

import json
import zipfile
from io import BytesIO

ROWS = ("refund", "shipping", "warranty", "hours")


def agent(wrong=(), version="v1", imports=""):
    """It fails the rows in `wrong`."""
    answer = f"('Sorry' if text in {list(wrong)} else 'Right') + ' {version}'"
    return {"bot.py": f"{imports}\ndef answer(text):\n    return {answer}\n"}


def suite(name="support", rows=ROWS, **spec):
    spec = {
        "agent": {"python": "bot.py:answer"},
        "dataset": f"{name}.jsonl",
        "assertions": [{"contains": "Right"}],
        **spec,
    }
    return {
        f"evals/{name}.eval.yaml": json.dumps(spec, indent=2),
        f"evals/{name}.jsonl": "".join(json.dumps({"id": row, "input": row}) + "\n" for row in rows),
    }


def project(wrong=(), **spec):
    return {**agent(wrong), **suite(**spec)}


def under(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def members(artifact):
    with zipfile.ZipFile(BytesIO(artifact.content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def download(artifacts, folder):
    """As actions/download-artifact does with a `pattern`."""
    for artifact in artifacts:
        with zipfile.ZipFile(BytesIO(artifact.content)) as archive:
            archive.extractall(folder / artifact.name)


def zipped(files):
    packed = BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()
