"""What errors mean. It loads only when a failure is assessed."""

RETRY_THRESHOLD = 0.7  # how sure the classifier has to be in the default ladder
