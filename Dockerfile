FROM python:3.14-slim

ENV PYTHONUNBUFFERED=1 RUMMY_HOST=0.0.0.0 RUMMY_DATA_DIR=/data

WORKDIR /src
COPY pyproject.toml constraints.txt README.md ./
COPY service service
COPY worker worker
RUN pip install --no-cache-dir --only-binary :all: --constraint constraints.txt .

RUN useradd --uid 10001 --create-home rummy && install -d -o rummy -m 700 /data
USER 10001
WORKDIR /home/rummy

EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.getenv('RUMMY_PORT') or 8000)); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
CMD ["rummy", "api"]
