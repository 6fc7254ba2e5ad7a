#!/usr/bin/env bash
# Joins the images that were pushed for this commit, and tags a child commit whose action.yml uses the
# result by digest. That commit is on no branch, so the default branch keeps building its Dockerfile.
set -euo pipefail

image=$1
commit=$(git rev-parse HEAD)
version=$(sed -n 's/^__version__ = "\(.*\)"$/\1/p' evalkit/__init__.py)
major=${version%%.*}

if [ -n "$(git ls-remote --tags origin "v$version")" ]; then
    echo "v$version is already released. Raise __version__ in evalkit/__init__.py." >&2
    exit 1
fi

docker buildx imagetools create --tag "$image:$version" --tag "$image:$major" \
    "$image:$commit-amd64" "$image:$commit-arm64"
digest=$(docker buildx imagetools inspect "$image:$version" --format '{{json .Manifest}}' |
    python3 -c 'import json, sys; print(json.load(sys.stdin)["digest"])')

git checkout --quiet --detach
sed -i "s|^  image: Dockerfile$|  image: docker://$image@$digest|" action.yml
git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
    commit --quiet --message "Release v$version" action.yml
git push --quiet --atomic origin "HEAD:refs/tags/v$version" "+HEAD:refs/tags/v$major"
