"""What errors mean. It loads only when a failure is assessed."""
