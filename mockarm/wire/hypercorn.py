"""Settings for `hypercorn --config python:mockarm.wire.hypercorn`: serve TLS with the user's mockarm certificate."""

from mockarm.wire.certificates import ensure_certificates

certfile = keyfile = str(ensure_certificates().server)

# By default hypercorn closes a connection at its 1,000th request, failing those that are in flight on HTTP/2.
keep_alive_max_requests = 2**30
