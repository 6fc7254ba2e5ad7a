#!/usr/bin/env bash
# Makes localhost/python-base, a stand-in for the official Python image, on a Debian machine that reaches
# package mirrors but no image registry. Run it as root. Where a Docker engine answers it does nothing:
# the tests then build on the Dockerfile's own base.
set -euo pipefail

if docker info >/dev/null 2>&1; then exit 0; fi

if ! hash podman buildah runc mmdebstrap 2>/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends podman buildah runc mmdebstrap
fi
if podman image exists localhost/python-base; then exit 0; fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mmdebstrap --quiet --variant=apt \
    --include=python3,python3-venv,python3-pip,python-is-python3,ca-certificates bookworm base.tar
# The image trusts what the host trusts, so that it can reach the same mirrors.
cp "${SSL_CERT_FILE:-/etc/ssl/certs/ca-certificates.crt}" ca.crt
tar -rf base.tar ./ca.crt
podman import --quiet -c 'ENV SSL_CERT_FILE=/ca.crt' -c 'ENV PIP_CERT=/ca.crt' \
    -c 'ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' base.tar localhost/python-base
