"""The app, for any WSGI server: `gunicorn --threads 50 rummy.wsgi:app`. Its settings come from the environment."""

from rummy.api.app import create_app
from rummy.logs import configure_logging
from rummy.settings import Settings

settings = Settings.from_env()
configure_logging(settings.log_level)
app = create_app(settings)
