"""The sizes past which input is refused, before anything is allocated."""

from teachopt.core.errors import LimitError

MAX_FILE_BYTES = 2**31
MAX_ARRAY_CELLS = 500_000_000
MAX_DIFFERENCES = 50_000_000
MAX_CHUNKED_STATES = 2_000_000_000
MAX_SHEET_CELLS = 50_000_000
MAX_NESTING = 32
MAX_CONCEPTS = 2**20
MAX_PAIRED_CONCEPTS = 20_000
MAX_WITNESS_CELLS = 300_000_000
MAX_WITNESS_SIZE = 100_000
MAX_DRAWN = 20
MAX_EXACT_DRAW_STATES = 2**16
MAX_MODEL_SIZE = 5_000_000
# The difference of two features must fit int64, or float64.
MAX_INTEGER = 2**62 - 1
MAX_FLOAT = 1e300


def require_within(amount: float, limit: float, what: str) -> None:
    if amount > limit:
        shown = f"{amount:,}" if amount < 10**18 else "more than 10^18"
        raise LimitError(f"{what}: {shown}, and the limit is {limit:,}")
