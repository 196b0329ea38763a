# The build directories under build/, each a whole compile of the library.

declare -A flavours=(
    [release]="-Dtests=disabled -Dlibdir=lib -Ddefault_library=both"
    [asan]="-Dtests=enabled -Dbuildtype=debug -Dwerror=true -Db_sanitize=address,undefined"
    [tsan]="-Dtests=enabled -Dbuildtype=plain -Dcommand=false -Db_sanitize=thread -Dcpp_args=-g1"
    [fuzz]="-Dtests=disabled -Dbuildtype=plain -Dcommand=false -Db_sanitize=address,undefined -Dfuzzers=true
            -Db_lundef=false -Doptimization=1 -Dcpp_args=-fsanitize=fuzzer-no-link"
)

configure() {
    local directory=build/$1 options
    read -rd '' -a options <<<"${flavours[$1]}" || true
    if [[ $(cat "$directory.options" 2>/dev/null) != "${options[*]}" || ! -e $directory/build.ninja ]]; then
        rm -rf "$directory"
        meson setup "$directory" --wrap-mode=nofallback "${options[@]}" || die "cannot configure $directory"
        echo "${options[*]}" >"$directory.options"
    fi
}

# Two ./dev at once must not write to one build directory.
locked() (
    flock 9
    "${@:2}"
) 9>"build/$1.lock"

configure_and_compile() {
    configure "$1"
    ninja -C "build/$1" "${@:2}" || die "the build in build/$1 failed"
}

# compile FLAVOUR [TARGETS]
compile() { locked "$1" configure_and_compile "$@"; }

build_release() {
    compile release
    [[ build/truegreen -ef build/release/src/cli/truegreen ]] || ln -f build/release/src/cli/truegreen build/
}

install_release() { locked release install_under "$1"; }

install_under() {
    local existing=${DESTDIR-}$1 install=(meson install -C build/release --no-rebuild --quiet)
    meson configure build/release --prefix "$1" >/dev/null
    configure_and_compile release >/dev/null
    while [[ ! -e $existing ]]; do existing=$(dirname "$existing"); done
    say "installing truegreen under ${DESTDIR-}$1"
    if [[ -w $existing ]]; then "${install[@]}"; else as_root env "DESTDIR=${DESTDIR-}" "${install[@]}"; fi
}
