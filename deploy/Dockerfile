# Two images: `web`, with no torch, and `worker`. From the repository's root:
#   docker build -f deploy/Dockerfile --target web .
FROM python:3.11-slim AS wheel
WORKDIR /source
COPY . .
RUN pip wheel --no-deps --wheel-dir /wheels .

FROM python:3.11-slim AS base
RUN useradd --uid 10001 --create-home fatwa && install -d -o fatwa -m 700 /data
ENV FATWA_HOME=/data FATWA_LOG_FORMAT=json HF_HOME=/data/encoders PIP_NO_CACHE_DIR=1
COPY --from=wheel /wheels /wheels
RUN pip install /wheels/*.whl
WORKDIR /data
VOLUME /data
ENTRYPOINT ["fatwa-router"]

FROM base AS web
USER 10001
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
CMD ["serve", "--host", "0.0.0.0"]

FROM base AS worker
COPY constraints.txt /wheels/
RUN pip install --constraint /wheels/constraints.txt "$(ls /wheels/*.whl)[neural]"
USER 10001
CMD ["worker"]
