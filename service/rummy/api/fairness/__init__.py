"""Keeps one caller's requests from holding up another's game.

`shares` has the limits, `reads` applies them to each request, and `reuse` keeps costly replies. Code outside this
folder takes part only by passing its long loops through `rummy.pacing`.
"""
