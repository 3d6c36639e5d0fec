"""Times as logs and exports write them."""

from datetime import UTC, datetime


def moment(text: object) -> datetime | None:
    """None for anything but ISO 8601. A time with no zone is taken as UTC."""
    try:
        found = datetime.fromisoformat(str(text).replace(", ", " ").removesuffix(" UTC"))
    except ValueError:
        return None
    return found if found.tzinfo else found.replace(tzinfo=UTC)
