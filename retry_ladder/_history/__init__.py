"""A deployment's past failures: reading them, and what a policy would have made of them."""
