#!/bin/sh
# Installs Shepherd for one user: sh install.sh [SOURCE]
#
# SOURCE is the URL or the folder of a release's files. The binary goes in ~/.local/bin, or in
# $SHEPHERD_PREFIX/bin. No other program's files are changed, and no shell's profile.
set -eu

version="@VERSION@"
release="@RELEASE@"

fail() {
  echo "install.sh: $1" >&2
  exit 1
}

fetch() {
  case $source in
    http://* | https://*) curl -fsSL "$source/$1" -o "$scratch/$1" ;;
    *) cp -- "$source/$1" "$scratch/$1" ;;
  esac || fail "cannot get $source/$1"
}

# A download that is cut short runs nothing, since the call of this function comes last.
main() {
  source=${1:-${release:-$(dirname -- "$0")}}
  prefix=${SHEPHERD_PREFIX:-$HOME/.local}
  case $(uname -sm) in
    "Linux x86_64") platform=linux-x86_64 ;;
    "Linux aarch64" | "Linux arm64") platform=linux-aarch64 ;;
    "Darwin x86_64") platform=macos-x86_64 ;;
    "Darwin arm64") platform=macos-aarch64 ;;
    *) fail "there is no build for $(uname -sm)" ;;
  esac
  name=shepherd-$version-$platform

  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  fetch SHA256SUMS
  fetch "$name.tar.gz"
  if command -v sha256sum >/dev/null; then
    sum=$(sha256sum <"$scratch/$name.tar.gz")
  else
    sum=$(shasum -a 256 <"$scratch/$name.tar.gz")
  fi
  grep -qxF "${sum%% *}  $name.tar.gz" "$scratch/SHA256SUMS" ||
    fail "$name.tar.gz does not match its checksum, so nothing was installed"
  tar -xzf "$scratch/$name.tar.gz" -C "$scratch"

  mkdir -p "$prefix/bin" "$prefix/share/shepherd"
  rm -rf "$prefix/share/shepherd/packages"
  cp -R "$scratch/$name/share/shepherd/packages" "$prefix/share/shepherd/"
  # One rename replaces the binary, so a hook that starts meanwhile runs the old one or the new.
  cp "$scratch/$name/shepherd" "$prefix/bin/.shepherd.new"
  mv -f "$prefix/bin/.shepherd.new" "$prefix/bin/shepherd"

  installed=$("$prefix/bin/shepherd" --version)
  echo "Installed $installed in $prefix/bin."
  case :$PATH: in
    *:"$prefix/bin":*) ;;
    *) echo "Add that folder to PATH." ;;
  esac
  echo "Next, in your repository: shepherd init"
}

main "$@"
