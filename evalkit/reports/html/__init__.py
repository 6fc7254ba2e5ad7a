"""`report.html`: the run's data and the scripts that show it, in one file that works offline."""

import re
from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from evalkit.reports.html.data import report_lines
from evalkit.runs.run import Run

STATIC = Path(__file__).with_name("static")
# The dashboard loads the scripts as modules. Here they share one scope, so their names must not clash.
_MODULE_SYNTAX = re.compile(r"\n(?:import [^;]*;|export )")
_ENTRY = "offline.js"

_OPENING = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>evalkit: {verdict}</title>
<link rel="icon" href="data:,">
<style>{style}</style>
<script type="module">{script}</script>
<body>
<noscript>The verdict is: {verdict}. This report needs JavaScript; comment.md, beside it, does not.</noscript>
<script type="application/x-ndjson" id="data">"""


def write_html(run: Run, path: Path) -> None:
    style = _joined(sorted(STATIC.glob("*.css")))
    modules = sorted(STATIC.glob("*.js"), key=lambda file: (file.name == _ENTRY, file.name))
    script = _MODULE_SYNTAX.sub("\n", _joined(modules))
    policy = (
        f"default-src 'none'; script-src {_source(script)}; style-src {_source(style)}; img-src data:; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    opening = _OPENING.format(policy=policy, verdict=run.summary.verdict, style=style, script=script)
    with path.open("wb", buffering=1 << 18) as file:
        file.write(opening.encode())
        file.writelines(report_lines(run))
        file.write(b"</script>\n</body>\n</html>\n")


def _joined(files: list[Path]) -> str:
    return "".join("\n" + file.read_text(encoding="utf-8") for file in files)


def _source(inline: str) -> str:
    return f"'sha256-{b64encode(sha256(inline.encode()).digest()).decode()}'"
