"""A ledger that fails its check."""

from rummy.rules.table.refusal import Refusal


class LedgerDamaged(Refusal):
    def __init__(self, app: str, reason: str) -> None:
        super().__init__("ledger_damaged", f"The ledger of app {app} is damaged. {reason} Restore it from a backup.")
        self.reason = reason
