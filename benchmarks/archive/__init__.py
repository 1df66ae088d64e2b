"""The archive's measures. Each module is one."""
