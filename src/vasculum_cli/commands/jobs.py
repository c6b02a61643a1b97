"""`vasculum jobs`"""

from typing import Annotated

from typer import Argument

from vasculum_cli.app import group
from vasculum_cli.gateway import connect, follow
from vasculum_cli.listing import Format, show
from vasculum_cli.options import Collection

JobId = Annotated[str, Argument(metavar="JOB", help="As `vasculum jobs list` shows it.")]

jobs = group("jobs", "Follow and cancel imports and other long work.")


@jobs.command("list")
def list_jobs(collection: Collection, format: Format = "table") -> None:
    """List a collection's jobs."""
    found = connect(collection).jobs(collection)
    rows = ((job.id, job.kind, job.status, job.done, job.total, job.error) for job in found)
    show(format, found, ("id", "kind", "status", "done", "total", "error"), rows, "There is no job.")


@jobs.command()
def wait(job: JobId) -> None:
    """Show a job's progress until it ends. The exit status is 0 if it succeeded."""
    client = connect()
    follow(client, client.job(job), "Working")


@jobs.command()
def cancel(job: JobId) -> None:
    """Stop a job after the step in progress."""
    print(f"The job is {connect().cancel(job).status}.")
