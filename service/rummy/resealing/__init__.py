"""Signs both stores again under the current secret. Each write stands alone, so it can be stopped at any point."""
