FROM python:3.11-slim-bookworm AS build
RUN python -m venv /opt/venv
WORKDIR /src
COPY requirements.txt constraints.txt ./
# PyPI's PyTorch would bring gigabytes of packages for GPUs, so the CPU build of the same version is installed first.
RUN /opt/venv/bin/pip install --no-cache-dir --no-deps --index-url https://download.pytorch.org/whl/cpu \
    "$(grep '^torch==' requirements.txt)"
RUN /opt/venv/bin/pip install --no-cache-dir -r requirements.txt
COPY . .
RUN /opt/venv/bin/pip install --no-cache-dir --no-deps .

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --create-home --home-dir /data laymaker && chmod 700 /data
COPY --from=build /opt/venv /opt/venv
COPY docker/start docker/gunicorn.conf.py /opt/laymaker/
# HOME is on the volume, so a downloaded model is kept and shared by the workers.
ENV PATH=/opt/venv/bin:$PATH \
    HOME=/data \
    LAYMAKER_HOME=/data \
    LAYMAKER_PRODUCTION=true \
    LAYMAKER_BIND=0.0.0.0:8000 \
    PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["/opt/laymaker/start"]
CMD ["web"]
