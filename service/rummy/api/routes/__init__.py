"""The routes, a blueprint for each subject, in the order of the spec."""

from rummy.api.routes import (
    disputes,
    events,
    evidence,
    games,
    health,
    leads,
    moves,
    pages,
    players,
    rules,
    rulings,
    webhooks,
)

BLUEPRINTS = [
    module.blueprint
    for module in (games, moves, events, rules, players, disputes, evidence, rulings, leads, webhooks, health, pages)
]
