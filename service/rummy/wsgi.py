"""The app, for any WSGI server: `gunicorn --threads 50 rummy.wsgi:app`. Its settings come from the environment."""

import logging
import sys

from rummy.api.app import create_app
from rummy.logs import configure_logging
from rummy.settings import Settings, SetupError
from rummy.startup import check_start

# gunicorn stops when a worker exits with this status. After any other, it would start the worker again for ever.
_BOOT_ERROR = 3

# Flask's development server logs each URL, and a query can hold a token.
logging.getLogger("werkzeug").addFilter(lambda record: "?" not in record.getMessage())

try:
    settings = Settings.from_env()
    configure_logging(settings.log_level)
    app = create_app(check_start(settings, logging.getLogger(__name__).warning))
except SetupError as error:
    print(f"Error: {error}", file=sys.stderr)
    sys.exit(_BOOT_ERROR)
