from tests.archive.conftest import archive_url, postgres, redis_server, site  # noqa: F401
