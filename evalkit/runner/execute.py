"""A whole run, from options to a finished folder."""

import asyncio
from contextlib import closing
from importlib import import_module

from evalkit.errors import EvalkitError
from evalkit.runner.options import Listener, RunOptions
from evalkit.runner.prepare import prepared
from evalkit.runner.stopping import Stopper
from evalkit.runs.log import AgentLog
from evalkit.runs.run import LOG, Run
from evalkit.upload import upload_run

_SILENT = Listener()


def execute(options: RunOptions, listener: Listener = _SILENT) -> Run:
    """Raises EvalkitError when nothing could start. A run that stops later is returned, with its reports."""
    try:
        run = asyncio.run(_execute(options, listener))
    except asyncio.CancelledError:
        raise EvalkitError("Interrupted before the first sample.") from None
    if options.upload and not options.dry_run:
        upload_run(run, listener.warn)
    return run


async def _execute(options: RunOptions, listener: Listener) -> Run:
    stopper = Stopper(options.stop)
    # The gate and the reports are imported while the agent's process starts up.
    asyncio.get_running_loop().call_soon(import_module, "evalkit.runner.session")
    with closing(AgentLog()) as log:
        async with prepared(options, log) as jobs:
            from evalkit.runner.session import Session

            session = Session(options, jobs, listener)
            with closing(session.writer):
                if not options.scores_only:
                    log.open(session.writer.run.folder / LOG)
                stopped = await stopper.until_stopped(session.sample())
                for job in jobs:  # before the reports: no call may go on being paid for
                    await job.agent.close()
                log.close()
                return session.end(stopped)
