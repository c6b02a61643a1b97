"""Tells the caller that an import has ended, signed as https://www.standardwebhooks.com describes."""

import base64
import hmac
import time
from contextlib import suppress

from sqlalchemy.orm import Session

from vasculum.errors import NotFound
from vasculum_gateway import jobs
from vasculum_gateway.catalogue.tables import JobRow
from vasculum_gateway.gateway import Gateway
from vasculum_gateway.imports.ledger import Ledger
from vasculum_gateway.jobs import Progress, job_kind

WEBHOOK = "webhook"


def announcement(session: Session, ended: JobRow) -> JobRow | None:
    """A job of its own, so that it survives a crash, and a receiver that is down does not fail the import."""
    with suppress(NotFound):  # the job must be able to end although its report is gone
        options = Ledger(session, ended).plan.options
        if options.webhook_url:
            arguments = {"job": ended.id, "url": options.webhook_url, "secret": options.webhook_secret}
            return jobs.new(WEBHOOK, ended.collection, arguments)
    return None


@job_kind(WEBHOOK)
def deliver(gateway: Gateway, job: JobRow) -> Progress:
    with gateway.catalogue.reading() as session:
        ended = jobs.get(session, job.arguments["job"])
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
