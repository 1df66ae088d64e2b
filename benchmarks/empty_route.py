"""The yardstick: a flask-smorest route that only appends its body to a stream, under the service's own gunicorn.

It has no authentication, schema or request log, and uses a plain redis-py client. Redis is imported late, after
gevent's patch.
"""

import socket
from typing import Any

from rummy.logs import configure_logging
from rummy.server.gunicorn_master import Master, let_new_workers_be_stopped
from rummy.settings import Settings


class EmptyMaster(Master):
    def load(self) -> Any:
        import gc

        from flask import Flask, request
        from flask_smorest import Api, Blueprint
        from redis import Redis

        redis, blueprint = Redis.from_url(self.settings.redis_url), Blueprint("empty", __name__)

        @blueprint.route("/v1/games/<id>/moves", methods=["POST"])
        @blueprint.response(200)
        def append(id: str) -> dict[str, str]:
            return {"entry": redis.xadd(f"empty:{id}", {"e": request.get_data()}).decode()}

        app = Flask(__name__)
        app.config.update(API_TITLE="Empty", API_VERSION="1", OPENAPI_VERSION="3.1.0")
        Api(app).register_blueprint(blueprint)
        app.add_url_rule("/healthz", "health", dict)
        gc.freeze()
        return app


if __name__ == "__main__":
    settings, listener = Settings.from_env(), socket.create_server(("127.0.0.1", 0), backlog=2048)
    print(f"The empty route is listening at http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    configure_logging(settings.log_level)
    let_new_workers_be_stopped()
    EmptyMaster(settings, listener.detach()).run()
