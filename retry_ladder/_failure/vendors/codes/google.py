"""The reasons that Google's APIs give, which say more than their statuses."""

from ..table import GENERAL, SPECIFIC, Codes, Names, Phrases

TABLES = (
    Codes(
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
        printed=(r"""[Rr]eason['"]?: ['"]?(\w+)""",),
        attributes=("exception.reason", "exception.errors.0.reason", "exception.error_details.0.reason"),
    ),
    Names("Google {}", SPECIFIC.codes(transient="ZONE_RESOURCE_POOL_EXHAUSTED")),
    Phrases(
        'Google\'s "{}"',
        SPECIFIC.phrases(
            rate_limit="exceeded rate limits | quota exceeded for quota metric",
            transient="""could not serialize access to table | due to concurrent update
            session not found: projects/""",
        ),
    ),
)
