"""What one request may ask for. docs/serving.md states these."""

from starlette.exceptions import HTTPException

MAX_BODY_BYTES = 1_000_000
MAX_HEAD_BYTES = 65_536
MAX_BODY_SECONDS = 30.0
MAX_FIELDS = 2_000  # Of a form.
MAX_CHARACTERS = 100_000
MAX_TEXTS = 1_000  # In a list.
MAX_LINES = 5_000
MAX_LINE_CHARACTERS = 10_000  # A line is never cut, so this bounds one turn at a thread.
MAX_ALTERNATIVES = 10
MAX_POSTERIORS = 100_000  # Rows times labels.
MAX_PAGE_CHARACTERS = 5_000
MAX_EXPLAINED_CHARACTERS = 1_000
MAX_PICKS = 100

MAX_CONNECTIONS = 512
MAX_SMALL_REQUESTS = 256  # Under way at once.
MAX_LARGE_REQUESTS = 16


def require_at_most(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise HTTPException(400, f"Invalid request: {count:,} {what}; the limit is {limit:,}")
