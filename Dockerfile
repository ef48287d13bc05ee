FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/cliq \
    && /opt/cliq/bin/pip install --no-cache-dir --constraint requirements.txt .

FROM python:3.11-slim
# git clones the blueprints that people install by address.
RUN apt-get update \
    && apt-get install -y --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home hub \
    && install -d -o hub -g hub -m 700 /data
COPY --from=build /opt/cliq /opt/cliq
ENV PATH=/opt/cliq/bin:$PATH HUB_DATA_DIR=/data
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=8s --start-period=120s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/v1/health'); raise SystemExit(c.getresponse().status != 200)"]
CMD ["cliq-hub", "serve", "--bind", "0.0.0.0:8000"]
