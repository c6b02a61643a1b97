"""Jobs."""

import time
from collections.abc import Callable

from vasculum.api.jobs import UNFINISHED, Job, Jobs
from vasculum.client.transport import Transport, collection_path, job_path
from vasculum.errors import VasculumError


class JobCalls(Transport):
    def job(self, job_id: str) -> Job:
        return self._call(Job, "GET", job_path(job_id))

    def jobs(self, collection: str) -> list[Job]:
        return self._call(Jobs, "GET", f"{collection_path(collection)}/jobs").jobs

    def cancel(self, job_id: str) -> Job:
        return self._call(Job, "POST", f"{job_path(job_id)}/cancel")

    def wait(self, job: Job, on_progress: Callable[[Job], object] | None = None) -> Job:
        """Returns the job once it has succeeded or been cancelled, and raises if it failed."""
        pause = 0.05
        while job.status in UNFINISHED:
            time.sleep(pause := min(pause * 1.3, 1))
            job = self.job(job.id)
            if on_progress:
                on_progress(job)
        if job.status == "failed":
            raise VasculumError(f"The job {job.id} failed: {job.error}")
        return job

    def reindex(self, collection: str) -> Job:
        return self._call(Job, "POST", f"{collection_path(collection)}/reindex")
