"""Non-clashing teaching: no two concepts each fit the other's witness."""
