"""What the commands that call a gateway share."""

from typing import TYPE_CHECKING

from vasculum.errors import Conflict, NotFound, Unavailable

if TYPE_CHECKING:
    from vasculum import Client
    from vasculum.api.jobs import Job


def connect(*collections: str, retries: int = 6) -> "Client":
    """Fails at once if no gateway is there, or if it lacks one of these collections."""
    from vasculum import Client

    client = Client(retries=0)
    try:
        client.request("GET", "/healthz")
    except (Unavailable, NotFound) as error:
        raise Unavailable(f"{error} Start one with `vasculum serve`, or set VASCULUM_URL.") from error
    client.retries = retries
    known = [each.name for each in client.collections()] if collections else []
    for name in collections:
        if name not in known:
            others = f"This key sees: {', '.join(known)}." if known else "`vasculum ingest` makes one."
            raise NotFound(f"There is no collection {name!r}. {others}")
    return client


def follow(client: "Client", job: "Job", verb: str) -> "Job":
    """Shows the job's progress until it has succeeded."""
    from vasculum_cli.batch import progress_bar

    with progress_bar() as bar:
        task = bar.add_task(verb, total=job.total)
        job = client.wait(job, lambda now: bar.update(task, completed=now.done, total=now.total))
    if job.status == "cancelled":
        raise Conflict(f"The job {job.id} was cancelled.")
    return job
