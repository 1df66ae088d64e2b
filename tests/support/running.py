class Running:
    """Gives a class with `start` and `close` a `with` block, which also cleans up after a failed start."""

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.close()
            raise

    def __exit__(self, *_):
        self.close()
