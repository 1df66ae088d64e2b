"""Leads on collusion: the signs in one game, and how unusual a pair's signs are across games."""
