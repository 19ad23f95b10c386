"""One question's page, and everything that can be done from it."""

import router.web.question.evidence
import router.web.question.group
import router.web.question.publishing
import router.web.question.referral
import router.web.question.replies
import router.web.question.splitting
import router.web.question.steering  # noqa: F401  (importing adds the views)
from router.web.question.page import blueprint

__all__ = ["blueprint"]
