"""Tells the caller that an import has ended, signed as https://www.standardwebhooks.com describes."""

import base64
import hmac
import time
from concurrent.futures import ThreadPoolExecutor

from vasculum.api.imports import ImportOptions
from vasculum.api.jobs import UNFINISHED
from vasculum_gateway import jobs
from vasculum_gateway.catalogue.tables import JobRow
from vasculum_gateway.gateway import Gateway
from vasculum_gateway.jobs import Progress, job_kind

WEBHOOK = "webhook"


def announce(gateway: Gateway, job: JobRow, options: ImportOptions) -> None:
    """A job of its own, so that it survives a crash, and a receiver that is down does not fail the import."""
    arguments = {"job": job.id, "url": options.webhook_url, "secret": options.webhook_secret}
    with ThreadPoolExecutor(1) as outside:  # DBOS lets no step start a job
        outside.submit(jobs.start, gateway, WEBHOOK, job.collection, arguments).result()


@job_kind(WEBHOOK)
def deliver(gateway: Gateway, job: JobRow) -> Progress:
    with gateway.catalogue.reading() as session:
        ended = jobs.get(session, job.arguments["job"])
    if ended.status in UNFINISHED:
        time.sleep(0.3)
        return Progress(0, 1, {})
    body, timestamp = jobs.describe(ended).model_dump_json().encode(), str(int(time.time()))
    signature = hmac.digest(job.arguments["secret"].encode(), f"{ended.id}.{timestamp}.".encode() + body, "sha256")
    headers = {
        "Content-Type": "application/json",
        "Webhook-Id": ended.id,
        "Webhook-Timestamp": timestamp,
        "Webhook-Signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    gateway.images.locations.fetcher.post(job.arguments["url"], body, headers)
    return Progress(1, 1)
