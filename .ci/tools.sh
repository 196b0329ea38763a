# Finds the tools that ./dev needs, and installs those that the machine lacks.
# Debian packages go into the system. Everything else goes under build/.

tools=$PWD/build/tools
venv=$PWD/build/venv

# A group is a list of `want SOURCE PROBE...`. SOURCE is a Debian package, or one of the get_ functions.
wants_build() {
    want g++ has c++
    want meson has meson
    want ninja-build has ninja
    want pkgconf has pkg-config
    want libcjson-dev pkg-config libcjson
    want libcli11-dev pkg-config CLI11
    want libcurl4-openssl-dev pkg-config libcurl
    want libdeflate-dev pkg-config libdeflate
    want libexpat1-dev pkg-config expat
    want libfmt-dev pkg-config fmt
    want libgit2-dev pkg-config libgit2
    want libsimdjson-dev pkg-config simdjson
    want libssl-dev pkg-config libcrypto
    want libyaml-dev pkg-config yaml-0.1
    want libsystemd-dev pkg-config libsystemd
    want libtomlplusplus-dev pkg-config tomlplusplus
    want libxxhash-dev pkg-config libxxhash
    want libzip-dev pkg-config libzip
}

# The other languages' toolchains, which linters, tests and benchmarks share.
wants_runners() {
    want ca-certificates test -e /etc/ssl/certs/ca-certificates.crt
    want git has git
    want gotestsum has gotestsum
    want python3-venv python3 -c 'import ensurepip'
    want python3-dev python3 -c 'import os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")'
    want cargo-web at_least 1.91 cargo --version
    want rustfmt-web rustfmt --version
    want bindgen has bindgen
    want libclang1-14 compgen -G '/usr/lib/*/libclang-14.so.1'
    want get_go at_least 1.22 go version
    want get_venv cmp .ci/requirements.txt "$venv/requirements.txt"
}

wants_test() {
    want libcmocka-dev pkg-config cmocka
    want abigail-tools has abidiff
    want cmake has cmake
    want fish has fish
    want git-lfs has git-lfs
    want make has make
    want man-db has man
    want libsqlite3-dev pkg-config sqlite3
    want postgresql compgen -G '/usr/lib/postgresql/*/bin/initdb'
    want procps has ps
    want rpm has rpmbuild
    want zsh has zsh
    want openssl has openssl
    want get_kubernetes has_kubernetes
    want get_gitea has gitea
    want get_nextest has cargo-nextest
    want get_actionlint has actionlint
}

wants_full() {
    want ccache has ccache
    want clang-22 has clang++-22
    want libclang-rt-22-dev compgen -G '/usr/lib/llvm-22/lib/clang/22/lib/linux/libclang_rt.fuzzer-*'
    want debootstrap test -x /usr/sbin/debootstrap
    want e2fsprogs test -x /sbin/mkfs.ext4
    want qemu-system-x86 has qemu-system-x86_64
    want get_openai_agents "$tools/openai-agents/bin/pip" show openai-agents
    want get_wrap_sources compgen -G "$tools/sources/cmocka_*.orig.*"
}

# Layout differs between versions of clang-format. Before version 22, clang-tidy spends most of its time
# inside system headers.
wants_lint() {
    want libcmocka-dev pkg-config cmocka
    want clang-format-14 has clang-format-14
    want clang-tidy-22 has clang-tidy-22
    want rust-web-clippy cargo clippy --version
    want shellcheck has shellcheck
    want get_staticcheck has staticcheck
}

wants_bench() {
    want time has time
    want curl has curl
    want openssl has openssl
    want get_kubernetes has_kubernetes
}

get_venv() {
    say "installing into build/venv: $(xargs <.ci/requirements.txt)"
    python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet --requirement .ci/requirements.txt
    cp .ci/requirements.txt "$venv/"
}

# Debian 12's own Go is too old. This unpacks the backport, and leaves the system's apt sources alone.
get_go() {
    say "installing into build/tools: Go 1.23, from Debian's backports"
    local apt=$tools/apt
    private_apt "$apt" deb bookworm-backports download golang-1.23-go golang-1.23-src
    find "$apt" -name '*.deb' -exec dpkg --extract {} "$tools/go" ';'
    ln -sf "$tools"/go/usr/lib/go-1.23/bin/{go,gofmt} "$tools/bin/"
}

get_wrap_sources() {
    say "downloading into build/tools: Debian's source packages of cJSON and cmocka"
    private_apt "$tools/sources" deb-src bookworm source --download-only cjson cmocka
}

# A store that others wrote, to hold to the contract. Its many dependencies stay out of build/venv.
get_openai_agents() {
    say "installing into build/tools: openai-agents 0.30.0"
    python3 -m venv "$tools/openai-agents"
    "$tools/openai-agents/bin/pip" install --quiet openai-agents==0.30.0
}

get_gitea() {
    from_conda_forge gitea 1.25 || die "the tests need gitea on PATH, or micromamba to install it"
}

get_nextest() {
    from_conda_forge cargo-nextest 0.9.132 ||
        cargo install --locked --debug --root "$tools" cargo-nextest@0.9.132
}

get_actionlint() {
    from_conda_forge actionlint 1.7 ||
        GOBIN=$tools/bin go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.7
}

has_kubernetes() {
    local name
    for name in etcd kube-apiserver kube-controller-manager kubectl helm; do
        PATH=${KUBEBUILDER_ASSETS:+$KUBEBUILDER_ASSETS:}$tools/kubernetes/bin:$PATH has "$name" || return
    done
}

get_kubernetes() {
    local packages=(etcd kubernetes-server=1.34 kubernetes-client=1.34 kubernetes-helm)
    say "installing into build/tools: ${packages[*]}"
    has micromamba || die "install micromamba, or put etcd, kube-apiserver, kube-controller-manager, kubectl and helm on PATH"
    micromamba create --quiet --yes --prefix "$tools/kubernetes" --override-channels --channel conda-forge "${packages[@]}"
}

# Each release reads only the Go versions before it, and builds only with the last two.
get_staticcheck() {
    local version=v0.6.1
    if at_least 1.25 go version; then version=v0.7.0; fi
    from_conda_forge staticcheck 2026.1 ||
        GOBIN=$tools/bin go install "honnef.co/go/tools/cmd/staticcheck@$version"
}

from_conda_forge() {
    say "installing into build/tools: $1 $2"
    has micromamba &&
        micromamba create --quiet --yes --prefix "$tools/$1" --override-channels --channel conda-forge "$1=$2" &&
        ln -sf "$tools/$1/bin/$1" "$tools/bin/"
}

# private_apt DIR TYPE SUITE ARGUMENTS...: runs apt-get in DIR, against one suite of the machine's mirror.
private_apt() (
    mkdir -p "$1/lists/partial" "$1/empty" && cd "$1" || exit
    # shellcheck disable=SC2016 # The $(...) is apt's.
    mirrors=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm' 'Component: main')
    [[ $mirrors ]] || die "apt has no source for Debian 12"
    echo "$2 ${mirrors%%$'\n'*} $3 main" >sources.list
    options=(-qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts="$PWD/empty"
        -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD" -o APT::Sandbox::User="$(id -un)")
    apt-get "${options[@]}" update && apt-get "${options[@]}" "${@:4}"
)

# need GROUPS...: afterwards, every tool of those groups is on PATH.
need() {
    local lacking source packages=()
    mkdir -p "$tools/bin"
    export PATH=$venv/bin:$tools/bin:$PATH
    find_lacking "$@"
    for source in "${lacking[@]}"; do
        [[ $source == get_* ]] || packages+=("$source")
    done
    if ((${#packages[@]})); then
        has apt-get || die "install these Debian packages, or their equivalents: ${packages[*]}"
        say "installing with apt: ${packages[*]}"
        as_root apt-get -qq update || say "some of apt's sources could not be read"
        as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${packages[@]}"
    fi
    for source in "${lacking[@]}"; do
        [[ $source != get_* ]] || "$source"
    done
    hash -r
    ((${#lacking[@]} == 0)) || find_lacking "$@"
    ((${#lacking[@]} == 0)) || die "installed, but still missing or hidden by an older one on PATH: ${lacking[*]}"
}

find_lacking() {
    local group
    lacking=()
    for group; do "wants_$group"; done
}

want() { "${@:2}" &>/dev/null || lacking+=("$1"); }

has() { type -P "$1" >/dev/null; }

# at_least VERSION COMMAND...: whether the first version that COMMAND prints is that new.
at_least() {
    [[ $("${@:2}") =~ [0-9]+\.[0-9]+ ]] && printf '%s\n' "$1" "${BASH_REMATCH[0]}" | sort --check --version-sort
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif has sudo; then
        sudo "$@"
    else
        die "there is no sudo; run this as root, then try again: $*"
    fi
}

say() { echo "dev: $*" >&2; }

# 2 is also the command's status for "could not judge".
die() {
    say "$@"
    exit 2
}
