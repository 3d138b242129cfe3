"""The sizes past which input is refused, before anything is allocated."""

from teachopt.core.errors import LimitError

MAX_FILE_BYTES = 2**31
MAX_ARRAY_CELLS = 500_000_000
MAX_DIFFERENCES = 50_000_000
MAX_CHUNKED_STATES = 2_000_000_000
MAX_SHEET_CELLS = 50_000_000
MAX_NESTING = 32  # levels of tuples in a label
MAX_CONCEPTS = 2**20
MAX_PAIRED_CONCEPTS = 20_000  # for work on every pair of concepts
MAX_WITNESS_CELLS = 300_000_000  # examples in all the witnesses being matched
MAX_WITNESS_SIZE = 100_000
MAX_DRAWN = 20  # examples in a witness drawn without replacement
MAX_EXACT_DRAW_STATES = 2**16  # subsets of such a witness, when summed in rationals
MAX_DENSE_WEIGHT = 2**24  # entries of a weight, where most features are zero everywhere
# A classifier may have this many nonzero features, however few rows each of its classes has.
MAX_CELLS_OF_RARE_CLASSES = 20_000_000
LEAST_ROWS_PER_CLASS = 10
MAX_CERTIFICATE_CELLS = 2_000_000
MAX_MODEL_SIZE = 5_000_000  # edges of a matching model, or witnesses listed for a learner
MAX_NONZEROS = 50_000_000  # in a model of a concept class
MAX_SUBSET_WITNESSES = 200_000  # of all concepts, in one round of subset teaching
MAX_CLAUSES = 5_000_000  # in a model for CaDiCaL
MAX_SEARCH_POINTS = 10
MAX_SEARCH_NONZEROS = 3_000_000  # in the model of a search over classes
# The difference of two features must fit int64, or float64.
MAX_INTEGER = 2**62 - 1
MAX_FLOAT = 1e300
# float64 has 53 significant bits, so past this it skips integers.
EXACT_INTEGER_LIMIT = 2**53
# Even 2 to this power is far past every limit on a size.
_HUGE_EXPONENT = 64


def require_within(amount: float, limit: float, what: str) -> None:
    if amount > limit:
        shown = f"{amount:,}" if amount < 10**18 else "more than 10^18"
        raise LimitError(f"{what}: {shown}, and the limit is {limit:,}")


def capped_power(base: int, exponent: int) -> int:
    """A size to check against a limit: exact if it could pass, and quick however large it is."""
    return int(base ** min(exponent, _HUGE_EXPONENT))
