"""The offline verifier, and the files that it reads. Nothing here needs Redis or Flask."""
