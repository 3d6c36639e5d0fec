"""AWS error codes, and botocore's own errors."""

from ..table import GENERAL, SPECIFIC, Codes, Names, Phrases

TABLES = (
    Names(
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
            DatabaseResuming RequestTimeTooSkewed RequestExpired ExpiredToken""",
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
        attributes=("exception.response.Error.Code",),
    ),
    Codes(
        "AWS {}",
        GENERAL.codes(transient="InternalError InternalServerError ServiceUnavailable 5*"),
        printed=(r"An error occurred \((\w+)\)",),
        attributes=("exception.response.Error.Code",),
    ),
    Codes("Lambda's {}", GENERAL.codes(transient="Sandbox.Timedout"), printed=(r"\b(Sandbox\.Timedout)\b",)),
    Names("Athena {}", SPECIFIC.codes(transient="INTERNAL_ERROR_QUERY_ENGINE")),
    # A slow request outlived its signature, or a new role has not reached every service yet.
    Phrases('AWS\'s "{}"', SPECIFIC.phrases(transient="signature expired | cannot be assumed by lambda")),
)
