"""Each app's ledger: what became of its games, in order, under a Merkle tree.

A ledger is one Redis hash, in its app's slot. Its field `head` carries a MAC, and vouches for all the rest: the entries
through the tree's root, and the index of their positions through a digest. Nothing is used until it has been checked.
"""
