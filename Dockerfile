# CPU:  docker build -t clozebot .
# GPU:  docker build -t clozebot:gpu --build-arg VARIANT=gpu .
ARG VARIANT=cpu

FROM python:3.14-slim AS base
ENV PIP_DISABLE_PIP_VERSION_CHECK=1 PYTHONUNBUFFERED=1
COPY constraints.txt /build/

# torch gets a layer of its own, since it is large and seldom changes.
FROM base AS cpu
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN pip install --no-cache-dir --index-url "$TORCH_INDEX" --requirement /build/constraints.txt

# PyPI's build for Linux brings the CUDA libraries, so the host needs only a driver.
FROM base AS gpu
RUN pip install --no-cache-dir --requirement /build/constraints.txt

# hadolint ignore=DL3006
FROM ${VARIANT}
COPY pyproject.toml README.md LICENSE /build/
COPY bot /build/bot
COPY tools /build/tools
COPY prompts /build/prompts
# pocketsphinx has no wheel for this Python, so it is compiled.
# hadolint ignore=DL3008,DL3013
RUN apt-get update \
    && apt-get install --yes --no-install-recommends build-essential \
    && pip install --no-cache-dir --constraint /build/constraints.txt /build \
    && apt-get purge --yes --auto-remove build-essential \
    && rm -r /build /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /data --create-home clozebot

# The home folder is on the volume, so the models are downloaded once.
ENV HOME=/data CLOZEBOT_DATA_DIR=/data/store
USER 10001
WORKDIR /data
VOLUME /data
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s CMD ["clozebot", "doctor", "--health"]
ENTRYPOINT ["clozebot"]
CMD ["serve"]
