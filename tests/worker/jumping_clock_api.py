"""`rummy.wsgi:app` in a process whose wall and monotonic clocks jump by a request's `Jump` header, in seconds."""

import time

if __name__ == "__main__":
    from werkzeug.serving import make_server

    from rummy.wsgi import app

    jump = 0
    for name, unit in (("time", 1), ("monotonic", 1), ("time_ns", 10**9)):
        setattr(time, name, lambda clock=getattr(time, name), unit=unit: clock() + jump * unit)  # noqa: B008

    def jumping_app(environ, start_response):
        global jump
        jump = int(environ.get("HTTP_JUMP", 0))
        return app(environ, start_response)

    server = make_server("127.0.0.1", 0, jumping_app, threaded=True)
    print(f"listening at http://127.0.0.1:{server.port} ", flush=True)
    server.serve_forever()
