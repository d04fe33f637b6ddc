# shellcheck shell=bash
# Debian and Ubuntu packages.

# apt_install PACKAGE...: installs those that are missing. With none missing it needs neither root nor network.
apt_install() {
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null ||
      die "root is needed to install ${missing[*]}, and there is no sudo; ask for them, or see docs/install.md"
    as_root=(sudo)
    sudo -p "metrikos: to install ${missing[*]}, sudo needs the password of %p: " true
  fi
  step "installing ${missing[*]} with apt" apt_update_and_install
}

# For apt_install, whose variables it reads. A list that cannot be refreshed may not be needed.
apt_update_and_install() {
  "${as_root[@]}" apt-get -q update || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -q -o APT::Status-Fd=1 install -y --no-install-recommends "${missing[@]}"
}

# apt_apart DIR TYPE OPTION ARGUMENT...: runs apt-get in DIR, with lists of its own from the system's mirror, so the
# system's stay as they are. TYPE is deb or deb-src. apt checks the files against the signed index.
apt_apart() {
  local dir=$1 type=$2 state=$1/apt release mirror keyring signed=""
  release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  # shellcheck disable=SC2016 # apt expands these fields
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI) $(COMPONENT)' \
    "Release: $release" "Created-By: Packages" | sort -u | grep -E ' (main|universe)$') ||
    die "apt has no mirror for $release, so ${*: -1} cannot be fetched"
  for keyring in /usr/share/keyrings/{debian,ubuntu}-archive-keyring.gpg; do
    [[ ! -f $keyring ]] || signed+=${signed:+,}$keyring
  done
  mkdir -p "$state"/{lists/partial,cache/archives/partial,parts}
  while read -r uri component; do
    echo "$type ${signed:+[signed-by=$signed]} $uri $release $component"
  done <<<"$mirror" >"$state/sources.list"
  local own=(-q -o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::Etc::SourceParts=$state/parts"
    -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state/cache" -o "APT::Sandbox::User=$(id -un)" "$3")
  apt-get "${own[@]}" update >&2 || say "some lists could not be fetched"
  (cd "$dir" && apt-get "${own[@]}" "${@:4}" >&2)
}

# apt_source PACKAGE DIR: downloads a source package.
apt_source() { apt_apart "$2" deb-src --download-only source "$1"; }

# apt_unpack ARCHITECTURE DIR PACKAGE...: unpacks another architecture's packages into DIR.
apt_unpack() {
  local work file
  work=$(mktemp -d)
  apt_apart "$work" deb "-oAPT::Architectures=$1" download "${@:3}"
  mkdir -p "$2"
  for file in "$work"/*.deb; do dpkg-deb -x "$file" "$2"; done
  rm -rf "$work"
}

apt_perf_package() {
  if grep -q '^ID=ubuntu' /etc/os-release; then echo linux-tools-generic; else echo linux-perf; fi
}
