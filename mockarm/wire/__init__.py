"""Sockets: one port for TLS, plain HTTP/1.1 and CONNECT."""
