# Any image in which `python3 -m venv` works, from Python 3.11 on.
ARG BASE=docker.io/library/python:3.12-slim
FROM ${BASE}

COPY requirements/runtime.txt /opt/evalkit/
# pip fetches uv, and uv the rest, all by hash. Of litellm's proxy server, the web pages go and only the
# modules that the library imports are compiled. hf-xet only speeds up downloads of model weights.
RUN set -eu; cd /opt/evalkit; \
    python3 -m venv venv; \
    sed -n '/^uv==/,/[^\\]$/p' runtime.txt > /tmp/uv.txt; \
    venv/bin/pip install --quiet --no-cache-dir --disable-pip-version-check --require-hashes -r /tmp/uv.txt; \
    venv/bin/uv pip sync --quiet --no-cache --python venv --require-hashes runtime.txt; \
    venv/bin/uv pip uninstall --quiet --no-cache --python venv pip setuptools hf-xet; \
    site=$(echo venv/lib/python3*/site-packages); \
    rm -rf /tmp/uv.txt "$site"/litellm/proxy/_experimental/out "$site"/litellm/proxy/scalar \
        "$site"/litellm/proxy/swagger "$site"/litellm/proxy/_lazy_openapi_snapshot.json; \
    venv/bin/python -m compileall -q -j 0 -x '/litellm/proxy/' "$site"; \
    LITELLM_OFFLINE_MODE=true venv/bin/python -c 'import litellm, os; os._exit(0)'; \
    echo /opt/evalkit/app > "$site"/evalkit.pth; \
    printf '#!/bin/sh\nexec /opt/evalkit/venv/bin/python -I -m evalkit "$@"\n' > /usr/local/bin/evalkit; \
    chmod +x /usr/local/bin/evalkit

COPY . /opt/evalkit/app/
# The official images ship the standard library without bytecode, so the import compiles what a run needs.
RUN /opt/evalkit/venv/bin/python -m compileall -q -j 0 /opt/evalkit/app/evalkit && \
    /opt/evalkit/venv/bin/python -I -c 'import evalkit.github.action, evalkit.cli.run, evalkit.runner.session'

# /tmp is writable whoever the user is, and leaves nothing on the host.
ENV EVALKIT_REQUIREMENTS=auto UV_CACHE_DIR=/tmp/uv-cache UV_PYTHON_INSTALL_DIR=/tmp/uv-python
WORKDIR /workspace
# -I: a workflow's PYTHONPATH is meant for the agent, and must not shadow evalkit's own libraries.
ENTRYPOINT ["/opt/evalkit/venv/bin/python", "-I", "-X", "utf8", "/opt/evalkit/app/entrypoint.py"]
