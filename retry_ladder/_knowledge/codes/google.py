"""The reasons that Google's APIs give, which say more than their statuses."""

from ..table import GENERAL, SPECIFIC, table

TABLES = (
    table(
        "Google reason {}",
        SPECIFIC.codes(
            rate_limit="""rateLimitExceeded userRateLimitExceeded jobRateLimitExceeded dailyLimitExceeded
            quotaExceeded concurrentLimitExceeded RATE_LIMIT_EXCEEDED""",
            transient="""backendError internalError badGateway jobBackendError jobInternalError
            resourceNotReady tableUnavailable""",
            permanent="""accessNotConfigured billingNotEnabled billingTierLimitExceeded storageQuotaExceeded
            responseTooLarge bytesBilledLimitExceeded SERVICE_DISABLED BILLING_DISABLED""",
            auth="authError insufficientPermissions API_KEY_INVALID ACCESS_TOKEN_SCOPE_INSUFFICIENT",
        )
        | GENERAL.codes(
            auth="accessDenied forbidden IAM_PERMISSION_DENIED",
            resource="notFound",
            permanent="invalidQuery duplicate",
        ),
        pattern=r"""[Rr]eason['"]?: ['"]?(\w+)""",
        attribute=("reason", "errors.0.reason", "error_details.0.reason"),
    ),
    table("Google {}", SPECIFIC.codes(transient="ZONE_RESOURCE_POOL_EXHAUSTED")),
    table(
        'Google\'s "{}"',
        SPECIFIC.phrases(
            rate_limit="exceeded rate limits | quota exceeded for quota metric",
            permanent="not enough resources for query planning | exceeded limit for bytes billed",
            transient="""could not serialize access to table | due to concurrent update
            session not found: projects/ | retrying the job may solve the problem
            retrying may solve the problem | an internal error occurred and the request could not be completed
            the job encountered an internal error during execution | rows in the streaming buffer""",
        ),
    ),
    # A job that was just made may not be listed yet, and a new try makes another.
    table("BigQuery's missing {}", SPECIFIC.codes(transient="Job"), pattern=r"Not found: (Job) \S"),
    table(
        "Google's OAuth error {}",
        SPECIFIC.codes(transient="internal_failure server_error"),
        pattern=r"""^RefreshError: \(?['"]?(\w+)""",
    ),
)
