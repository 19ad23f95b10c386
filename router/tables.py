"""Imports every table, so that `Base.metadata` is whole."""

import router.accounts.models
import router.accounts.sign_ins
import router.answers.models
import router.answers.phrases
import router.assignment.models
import router.corpus.models
import router.crawls.models
import router.evidence.models
import router.jobs.models
import router.mail.models
import router.options
import router.oversight.models
import router.questions.models
import router.reports.models
import router.sites.models
import router.topics.models
import router.training.models
import router.uploads.models
import router.webhooks.models  # noqa: F401
