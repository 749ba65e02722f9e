"""The code of `scripts/bench` and `scripts/soak`. It needs Linux, whose /proc counts CPU time in nanoseconds."""
