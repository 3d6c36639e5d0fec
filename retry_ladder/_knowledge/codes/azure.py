"""Azure's service error codes, and those of Entra ID."""

from ..table import DECISIVE, GENERAL, SPECIFIC, table

TABLES = (
    table(
        "Azure {}",
        SPECIFIC.codes(
            rate_limit="SubscriptionRequestsThrottled RequestRateTooLarge",
            transient="""ServerBusy OperationTimedOut ContainerBeingDeleted AnotherOperationInProgress
            ExpiredAuthenticationToken""",
            auth="""AuthorizationPermissionMismatch AuthorizationFailure AuthorizationFailed
            InvalidAuthenticationInfo InvalidAuthenticationToken""",
            resource="""BlobNotFound ContainerNotFound FilesystemNotFound ShareNotFound SecretNotFound
            ResourceGroupNotFound SubscriptionNotFound DeploymentNotFound""",
        )
        | GENERAL.codes(network="ServiceRequestError ServiceResponseError"),
    ),
    table(
        "AADSTS{}",
        # These come as "invalid_grant" or "invalid_client" too.
        DECISIVE.codes(rate_limit="50196 90055", network="80002", transient="90024 90033")
        | SPECIFIC.codes(
            auth="50034 50055 50057 50076 50126 65001 70008 90002 700016 700082 7000215 7000222",
        ),
        pattern=r"AADSTS(\d+)",
    ),
)
