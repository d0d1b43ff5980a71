"""Sizes past which input is refused. docs/banks.md lists them for users."""

PIXELS = 150_000_000
#: Values in a bank's working shape.
WORKING_VALUES = 2**24
#: Bytes of one original, and of one request body. SQLite takes at most 10^9 in a row.
BYTES = 512 * 2**20
FILES_A_REQUEST = 10_000
METADATA_BYTES = 2**20
METADATA_DEPTH = 32
ID_LENGTH = 1024
NAME_LENGTH = 100
CANDIDATES = 1000
#: Of one `where=` filter.
CONDITIONS = 100
CONSTRAINTS = 10_000
