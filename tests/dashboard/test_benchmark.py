"""The benchmark's requests are ones that the server answers. Its times are not tested."""

from benchmarks.dashboard import REPEATS, chance, page_requests, time_pages
from tests.support.dashboard import local_run


def test_every_page_is_requested_and_listed(project, dashboard, capsys):
    for number in range(2 * REPEATS):
        local_run(project, f"run-{number}", 30 - number, chance, rows=REPEATS)
    time_pages(dashboard.url)
    lines = capsys.readouterr().out.splitlines()[2:]
    assert [line.split(" | ")[0] for line in lines] == [f"| {page}" for page in page_requests(0)]
