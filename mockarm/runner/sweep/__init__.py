"""`mockarm chaos`: one command under each fault in turn, and under mixes of them."""
