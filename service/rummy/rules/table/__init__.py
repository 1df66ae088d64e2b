"""What every game has: seats, readiness, clocks, pauses, rulings, totals, the result, and who may see what."""
