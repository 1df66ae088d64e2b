from rummy_worker.jobs.work import QueuePlan

PLAN = QueuePlan({})
