# What the scripts in the folders beside this file share.

export CI_TOOLS=${CI_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/accelport-ci}
mkdir -p "$CI_TOOLS"

# apt_install PACKAGE... installs those that are missing.
apt_install() {
  local package missing=() sudo=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" apt-get -qq update
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install -y --no-install-recommends "${missing[@]}"
}

# conda_env NAME PACKAGE... creates $CI_TOOLS/NAME from conda-forge, unless it was made with the same packages before.
conda_env() {
  local prefix=$CI_TOOLS/$1
  shift
  [[ $(cat "$prefix/.packages" 2>/dev/null) != "$*" ]] || return 0
  command -v micromamba >/dev/null || { echo "CI needs micromamba on the PATH to install: $*" >&2 && return 1; }
  rm -rf "$prefix"
  micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "$@"
  echo "$*" >"$prefix/.packages"
}

# copy_checkout FOLDER copies the files that git tracks, and so nothing that was built.
copy_checkout() {
  mkdir -p "$1"
  git ls-files -z | tar --null -T - -cf - | tar -xf - -C "$1"
}

export -f apt_install conda_env copy_checkout
