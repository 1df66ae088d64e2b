from flask import Flask


def allow_origins(app: Flask, origins: tuple[str, ...]) -> None:
    pass
