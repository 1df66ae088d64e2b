from rummy_worker.queues import open_queue

__all__ = ["open_queue"]
