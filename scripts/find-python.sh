#!/bin/sh
# Usage: find-python.sh VERSION [INTERPRETER]
# Prints the path of a Python of that minor version. If the machine has none, uv downloads one.
version=$1

# A name on PATH proves nothing: a pyenv shim exists even where its version does not.
print_if_matches() {
  "$1" -c "import sys; sys.exit(1) if '%d.%d' % sys.version_info[:2] != '$version' else print(sys.executable)" 2>/dev/null
}

if [ -n "${2:-}" ]; then
  print_if_matches "$2" && exit
  echo "PYTHON=$2 is not Python $version, which rota-assets requires." >&2
  exit 1
fi

for name in "python$version" python3 python; do
  print_if_matches "$name" && exit
done

if command -v uv >/dev/null; then
  uv python find --system "$version" 2>/dev/null && exit
  uv python install --no-bin "$version" >&2 && uv python find --system "$version" && exit
fi
echo "rota-assets requires Python $version: install it, or install uv (pip install uv) so that make downloads it, then run make again." >&2
exit 1
