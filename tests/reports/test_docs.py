import re
import shutil
import subprocess

from tests.support.docs import code_blocks
from tests.support.project import REPOSITORY


def without_figures(text):
    return re.sub(r"\b[0-9a-f]{7}\b|\d+|\((just run|.* old)\)", "", text)


def test_the_terminals_example_is_what_the_quickstart_prints_and_its_lines_settle_the_gate(project):
    def git(*args):
        settings = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", *settings, *args], cwd=project.root, check=True, capture_output=True)

    ignored = shutil.ignore_patterns(".evalkit", "__pycache__")
    shutil.copytree(REPOSITORY / "examples/quickstart", project.root, dirs_exist_ok=True, ignore=ignored)
    project.write(".gitignore", "__pycache__\n")
    git("init", "-b", "main")
    git("add", ".")
    git("commit", "-m", "Start")
    baseline = project.run().folder
    git("checkout", "-b", "shorter-policy")
    agent = project.root / "shop_bot.py"
    agent.write_text(re.sub(r'.*"receipt".*\n', "", agent.read_text()))

    finished = project.run("--baseline", baseline, out="out")
    (example,) = code_blocks("docs/reports.md", "text")
    assert without_figures(finished.stdout) == without_figures(example)

    (lines,) = re.findall(r"```yaml\ngate:\n(.*?)```", finished.read("comment.md"), re.S)
    spec = project.root / "evals/shop.eval.yaml"
    spec.write_text(spec.read_text().replace("gate:\n", f"gate:\n{lines}"))
    assert "Evals passed: 1 regression accepted" in project.run("--baseline", baseline).read("comment.md")
