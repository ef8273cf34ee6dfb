#!/usr/bin/env bash
# Installs Windows' Python and tokcert under build/windows, and runs checks.py there with Wine.
# It needs wine, wine64 and micromamba.
set -euo pipefail
cd "$(dirname "$0")/../.."
python="$1" home="$PWD/build/windows"

[ -e "$home/python/python.exe" ] ||
    micromamba create --quiet --yes --platform win-64 --prefix "$home/python" -c conda-forge python=3.11

rm -rf "$home/wheel" "$home/work"
"$python" -m pip wheel --quiet --no-deps --wheel-dir "$home/wheel" .
# Newer builds of these do not load under Wine 8. pip judges colorama's marker by this machine.
"$python" -m pip install --quiet --upgrade --no-compile --platform win_amd64 --python-version 3.11 \
    --only-binary :all: --target "$home/python/Lib/site-packages" "$home"/wheel/*.whl colorama \
    typer==0.15.4 rpds-py==0.18.0 orjson==3.10.0 jsonschema==4.22.0 referencing==0.35.1

mkdir "$home/work" && cd "$home/work"
export WINEPREFIX="$home/wine" WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml="
unset PYTHONPATH
wine ../python/python.exe ../../../tools/windows/checks.py 2>&1 </dev/null | cat
