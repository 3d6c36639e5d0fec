"""AWS error codes, and botocore's own errors."""

from ..table import DECISIVE, GENERAL, SPECIFIC, table

TABLES = (
    table(
        "AWS {}",
        SPECIFIC.codes(
            rate_limit="""Throttling ThrottledException RequestThrottled ThrottledRequest EC2Throttled
            KMSThrottling TooManyRequestsException ProvisionedThroughputExceeded RequestLimitExceeded
            BandwidthLimitExceeded SlowDown ConcurrentRunsExceeded ConcurrentInvocationLimitExceeded
            ActiveStatementsExceeded TooManyUpdates""",
            network="RequestTimeout IDPCommunicationError",
            transient="""PriorRequestNotComplete TransactionInProgress TransactionConflict OperationAborted
            ReplicatedWriteConflict RetryableConflict ConcurrentModificationException ModelNotReady
            ModelTimeout ResourceNotReady InsufficientInstanceCapacity InsufficientCapacity BadDigest
            DatabaseResuming RequestTimeTooSkewed RequestExpired ExpiredToken NoSuchUpload""",
            auth="""AccessDenied AllAccessDisabled InvalidAccessKeyId SignatureDoesNotMatch
            InvalidClientTokenId UnrecognizedClient UnauthorizedOperation
            MissingAuthenticationToken IncompleteSignature PartialCredentialsError
            UnauthorizedSSOTokenError""",
            resource="""NoSuchBucket NoSuchKey NoSuchVersion NoSuchEntity ParameterNotFound NonExistentQueue
            QueueDoesNotExist EntityNotFoundException RepositoryNotFoundException ClusterNotFound
            DBInstanceNotFound StateMachineDoesNotExist""",
            data="EntityTooLarge EntityTooSmall KeyTooLong",
            permanent="""ParamValidationError NoRegionError ProfileNotFound UnknownServiceError
            InvalidBucketName MalformedPolicyDocument MalformedXML PermanentRedirect InvalidObjectState
            AuthorizationHeaderMalformed IllegalLocationConstraint BucketAlreadyExists""",
        )
        | GENERAL.codes(
            network="EndpointConnectionError ConnectionClosedError ResponseStreamingError",
            transient="InternalFailure InternalServerException InternalServiceException InternalServiceError",
            resource="ResourceNotFoundException",
            permanent="""ValidationException InvalidParameterValue InvalidParameterException
            InvalidParameterCombination MissingParameter""",
            rate_limit="LimitExceededException",  # a fixed ceiling for some services, but botocore retries it
            auth="NoCredentialsError",
            unclear="ServiceQuotaExceeded",
        ),
    ),
    table(
        "AWS {}",
        GENERAL.codes(transient="InternalError InternalServerError ServiceUnavailable 5*", permanent="501"),
        pattern=r"An error occurred \((\w+)\)",
        attribute="response.Error.Code",
    ),
    table("Lambda's {}", GENERAL.codes(transient="Sandbox.Timedout"), pattern=r"\b(Sandbox\.Timedout)\b"),
    table("Athena {}", SPECIFIC.codes(transient="INTERNAL_ERROR_QUERY_ENGINE")),
    # Threads that made botocore's default session at once.
    table(
        "botocore's race for its {}",
        DECISIVE.codes(transient="credential_provider endpoint_resolver"),
        pattern=r"^KeyError: '(\w+)'$",
    ),
    # STS gives its code for a bad token also when it could not fetch the provider's key.
    table(
        "AWS STS's trouble with the {}",
        DECISIVE.phrases(network="verification key"),
        pattern=r"InvalidIdentityToken.{0,200}(?:retrieve|fetch) (?:the )?(verification key)",
    ),
    table(
        "Redshift's {}",
        SPECIFIC.codes(data="stl_load_errors sys_load_error_detail"),
        pattern=r"Check '(\w+)' system table",
    ),
    # A slow request outlived its signature, or a new role has not reached every service yet.
    table(
        'AWS\'s "{}"',
        SPECIFIC.phrases(transient="signature expired | cannot be assumed by lambda")
        | GENERAL.phrases(network="connection was closed before we received"),
    ),
)
