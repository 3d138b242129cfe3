"""Ruling out, all at once, the directions that are not even in the span of those shown."""

import numpy as np

from teachopt.cones.cone import Cone, product_error
from teachopt.core.matrices import Floats, Indices

# The tilt aims to clear this many error bounds: more than one, since it changes them itself.
_AIMED_ERRORS = 4


def weights_across_span(cone: Cone, rows: Indices, interior: Floats, probe: Floats) -> list[Floats]:
    """Up to two weights that surely fit these rows of a dense cone.

    Let w be the part of `probe` that is orthogonal to the rows. If the probe is generic, w or −w
    is negative on each direction outside their span. Both are tilted a little toward `interior`,
    and returned only if their product with every row then exceeds its error bound.
    """
    shown = cone.rows(rows)
    basis, _ = np.linalg.qr(shown.unit.T)
    normal = probe - basis @ (probe @ basis)
    needed = _AIMED_ERRORS * product_error(shown, normal) + abs(shown.unit @ normal)
    tilt = (needed / (shown.unit @ interior)).max(initial=0) * interior
    return [
        weight
        for weight in (tilt + normal, tilt - normal)
        if (shown.unit @ weight > product_error(shown, weight)).all()
    ]
