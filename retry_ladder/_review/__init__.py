"""What a ladder's structure shows, without running it."""

from .checks import mistakes, mistakes_in_rules
