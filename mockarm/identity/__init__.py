"""Tokens, discovery, cloud metadata and the Graph look-ups."""
