"""The error codes of OpenAI, Anthropic, Slack, OAuth servers and Kubernetes."""

from ..table import DECISIVE, SPECIFIC, table

TABLES = (
    table(
        "{}",
        DECISIVE.codes(permanent="insufficient_quota billing_hard_limit_reached billing_not_active")
        | SPECIFIC.codes(
            rate_limit="rate_limit_exceeded rate_limit_error slow_down REQUEST_LIMIT_EXCEEDED",
            transient="overloaded_error temporarily_unavailable",
            auth="invalid_api_key authentication_error invalid_grant invalid_client unauthorized_client",
            resource="model_not_found",
            data="context_length_exceeded request_too_large",
        ),
    ),
    table(
        "Slack error {}",
        SPECIFIC.codes(
            rate_limit="ratelimited rate_limited",
            network="request_timeout",
            transient="service_unavailable internal_error fatal_error",
            auth="""invalid_auth not_authed token_revoked token_expired account_inactive missing_scope
            not_in_channel no_permission not_allowed_token_type""",
            resource="channel_not_found user_not_found users_not_found",
            data="msg_too_long invalid_blocks no_text",
            permanent="is_archived invalid_arguments method_deprecated unknown_method",
        ),
        pattern=r"""['"]ok['"]: ?[Ff]alse, ?['"]error['"]: ?['"](\w+)""",
        attribute="response.error",
    ),
    table(
        'OpenAI\'s "exceeded your current {}"',
        SPECIFIC.codes(permanent="quota"),
        # Gemini says the same words of a limit per minute, and goes on to name it.
        pattern=r"^RateLimitError: .{0,60}exceeded your current (quota), [a-z ]+\.?(?:$|'| For.{0,45} read)",
    ),
    table(
        '"{}"',
        DECISIVE.phrases(permanent="credit balance is too low | insufficient balance | billing hard limit")
        | SPECIFIC.phrases(data="maximum context length | prompt is too long"),
    ),
    # The task waited in the queue for longer than its token lasts.
    table('Airflow\'s "{}"', SPECIFIC.phrases(transient="invalid auth token: signature has expired")),
    table("Kubernetes's HTTP {}", SPECIFIC.codes(transient="410"), pattern=r"\((410)\)\s+Reason: "),
    table(
        'Kubernetes\'s "{}"',
        SPECIFIC.phrases(
            rate_limit="exceeded quota:",
            transient="""too old resource version | the object has been modified | etcdserver: leader changed
            etcdserver: request timed out | is waiting to start: containercreating""",
        ),
    ),
)
