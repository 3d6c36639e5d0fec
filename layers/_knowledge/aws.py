"""AWS error codes, and botocore's own errors."""

from .table import GENERAL, SPECIFIC, Names, rows

TABLES = (
    Names(
        "AWS {}",
        rows(
            SPECIFIC,
            rate_limit="""Throttling ThrottledException RequestThrottled ThrottledRequest EC2Throttled
            KMSThrottling TooManyRequestsException ProvisionedThroughputExceeded RequestLimitExceeded
            BandwidthLimitExceeded SlowDown ConcurrentRunsExceeded ConcurrentInvocationLimitExceeded
            ActiveStatementsExceeded TooManyUpdates""",
            network="RequestTimeout IDPCommunicationError",
            transient="""PriorRequestNotComplete TransactionInProgress TransactionConflict OperationAborted
            ReplicatedWriteConflict RetryableConflict ConcurrentModificationException ModelNotReady
            ModelTimeout ResourceNotReady InsufficientInstanceCapacity InsufficientCapacity BadDigest
            DatabaseResuming""",
            auth="""AccessDenied AllAccessDisabled InvalidAccessKeyId SignatureDoesNotMatch ExpiredToken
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
        | rows(
            GENERAL,
            network="EndpointConnectionError ConnectionClosedError ResponseStreamingError",
            transient="InternalFailure InternalServerException InternalServiceException InternalServiceError",
            resource="ResourceNotFoundException",
            permanent="""ValidationException InvalidParameterValue InvalidParameterException
            InvalidParameterCombination MissingParameter""",
            # A limit may be a rate or a fixed ceiling, and a busy metadata service hides credentials.
            unclear="LimitExceededException ServiceQuotaExceeded NoCredentialsError RequestTimeTooSkewed",
        ),
        attributes=("exception.response.Error.Code",),
    ),
)
