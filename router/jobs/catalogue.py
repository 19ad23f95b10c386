"""Every background job, with its queue and how often it runs unasked."""

import pkgutil
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from router.desk import Desk


@dataclass(frozen=True)
class Job:
    """A function of the desk that does a batch of whatever the database says is due.

    It returns True when more is left. It takes no other argument, so a repeated message is
    harmless, and the periodic run makes up for a lost one.
    """

    queue: str
    function: str
    every_seconds: float

    def run(self, desk: "Desk") -> bool:
        return bool(pkgutil.resolve_name(self.function)(desk))


JOBS = {
    "classify": Job("classification", "router.questions.classification:classify_received", 5),
    "route": Job("routing", "router.assignment.routing:route", 5),
    "upkeep": Job("routing", "router.assignment.upkeep:keep_up", 20),
    "webhooks": Job("delivery", "router.webhooks.couriers:deliver", 5),
    "webhook_log": Job("delivery", "router.webhooks.log:forget_old_deliveries", 3600),
    "mail": Job("delivery", "router.mail.sending:send_mail", 30),
    "digests": Job("delivery", "router.mail.digests:queue_digests", 300),
    "retention": Job("routing", "router.questions.erasure:erase_expired", 600),
    "figures": Job("delivery", "router.reports.daily:update_figures", 30),
    "uploads": Job("crawling", "router.uploads.importing:start_importer", 60),
    "train": Job("training", "router.training.schedule:start_due_run", 60),
    "crawl": Job("crawling", "router.crawls.running:start_due_crawls", 30),
    "precedents": Job("evidence", "router.evidence.indexing:follow_corpus", 20),
    "evidence": Job("evidence", "router.evidence.working:find_evidence", 5),
    "close_evidence": Job("evidence", "router.evidence.working:find_evidence_closely", 5),
}

QUEUES = ("classification", "routing", "delivery", "training", "crawling", "evidence")
