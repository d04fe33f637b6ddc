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

# apt_source PACKAGE DIR: downloads a source package from the system's own mirror, leaving the system's lists
# as they are. apt checks the files against the signed index.
apt_source() {
  local package=$1 dir=$2 state=$2/apt release mirror keyring signed=""
  release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  # shellcheck disable=SC2016 # apt expands these fields
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI) $(COMPONENT)' \
    "Release: $release" "Created-By: Packages" | sort -u | grep -E ' (main|universe)$') ||
    die "apt has no mirror for $release, so the source of $package cannot be fetched"
  for keyring in /usr/share/keyrings/{debian,ubuntu}-archive-keyring.gpg; do
    [[ ! -f $keyring ]] || signed+=${signed:+,}$keyring
  done
  mkdir -p "$state"/{lists/partial,cache/archives/partial,parts}
  while read -r uri component; do
    echo "deb-src ${signed:+[signed-by=$signed]} $uri $release $component"
  done <<<"$mirror" >"$state/sources.list"
  local own=(-q -o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::Etc::SourceParts=$state/parts"
    -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state/cache" -o "APT::Sandbox::User=$(id -un)")
  apt-get "${own[@]}" update >&2 || say "some source lists could not be fetched"
  (cd "$dir" && apt-get "${own[@]}" source --download-only "$package" >&2)
}

apt_perf_package() {
  if grep -q '^ID=ubuntu' /etc/os-release; then echo linux-tools-generic; else echo linux-perf; fi
}
