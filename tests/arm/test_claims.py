from hypothesis import given, settings
from hypothesis import strategies as st

from mockarm.arm.claims import Claim, Claims


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 60), st.integers(0, 3))), st.sampled_from([1, 2, 8]))
def test_claims_agree_with_a_plain_set(steps, size):
    claims, held = Claims(), {}
    for low, extra in steps:
        claim = Claim("pool", low, low + extra)
        overlapping = {name for name, other in held.items() if other.low <= claim.high and claim.low <= other.high}
        holder = claims.holder(claim)
        assert holder in (overlapping or {None})
        if holder:
            claims.release(held.pop(holder), holder)
        else:
            held[str(low)] = claim
            claims.add(claim, str(low))
        taken = {number for other in held.values() for number in range(other.low, other.high + 1)}
        free = (
            start for start in range(0, 65 - size, size) if start >= 4 and taken.isdisjoint(range(start, start + size))
        )
        assert claims.first_free(Claim("pool", 4, 63), size) == next(free, None)
