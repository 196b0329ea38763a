# ./dev lint and ./dev format. A new linter is a line in dev_lint, and its formatter one in dev_format.

c_sources='\.(c|cpp)$'
c_files='\.(c|cpp|h)$'
shell_files='(\.sh|^dev|^\.ci/run)$'
python_tests='(^|/)(test_[^/]*|conftest)\.py$|^tests/(e2e|fixtures)/'

dev_lint() {
    local files failed=()
    need build runners lint
    choose_files "$@"
    check "$c_files" clang-format-14 --dry-run --Werror
    check "$shell_files" shellcheck --shell=bash --external-sources
    check '\.py$' ruff check --quiet
    check '\.py$' ruff format --quiet --diff
    check '\.py$' check_python_types
    check '\.go$' check_go_format
    check '\.go$' vet_go
    check '\.rs$' rustfmt --edition 2021 --check
    check '\.rs$' lint_rust
    check "$c_sources" tidy
    (($#)) || python bindings/generate --check || failed+=(generate)
    ((${#failed[@]} == 0)) || { say "lint failed: ${failed[*]}" && exit 1; }
    say "${#files[@]} files pass lint"
}

dev_format() {
    local files failed=()
    need runners lint
    choose_files "$@"
    check "$c_files" clang-format-14 -i
    check '\.py$' ruff check --quiet --select I --fix
    check '\.py$' ruff format --quiet
    check '\.go$' gofmt -w
    check '\.rs$' rustfmt --edition 2021
    ((${#failed[@]} == 0))
}

# Fills `files` with what git would commit under the given paths, less those of .ci/unlinted.
choose_files() {
    local path paths=() exempt
    for path; do
        paths+=("$(from_caller "$path")")
        [[ -e ${paths[-1]} ]] || die "there is no $path"
    done
    mapfile -t exempt < <(sed -n 's/^[^#]/:(exclude)&/p' .ci/unlinted)
    files=()
    while IFS= read -rd '' path; do
        [[ ! -f $path ]] || files+=("$path")
    done < <(git ls-files -z --cached --others --exclude-standard -- "${paths[@]:-.}" "${exempt[@]}")
    ((${#files[@]})) || die "git lists no files to check"
}

# check PATTERN COMMAND...: runs COMMAND on the files that match, and notes a failure.
check() {
    local path matching=()
    for path in "${files[@]}"; do
        [[ ! $path =~ $1 ]] || matching+=("$path")
    done
    ((${#matching[@]} == 0)) || "${@:2}" "${matching[@]}" || failed+=("$2")
}

# Folder by folder, because modules in different folders may share a name.
check_python_types() {
    local folder status=0
    for folder in $(printf '%s\n' "$@" | grep -Ev "$python_tests" | xargs -r dirname | sort -u); do
        find "$folder" -maxdepth 1 -name '*.py' | grep -Ev "$python_tests" |
            MYPYPATH=bindings/python xargs mypy --strict --no-error-summary --cache-dir build/mypy || status=1
    done
    return $status
}

check_go_format() {
    local difference
    difference=$(gofmt -d "$@") && [[ -z $difference ]] && return
    echo "$difference"
    return 1
}

# A file outside any module is a program of its own. cgo needs only the headers here, not the library.
vet_go() {
    local path target status=0
    local -A vetted=()
    local -x PKG_CONFIG=true CGO_CPPFLAGS="'-I$PWD/include'"
    for path; do
        # Analysing its dependencies takes minutes, so its tests vet it instead.
        [[ $path != */controllerruntime/* ]] || continue
        target=$path
        [[ $(go -C "$(dirname "$path")" env GOMOD) == /dev/null ]] || target=$(dirname "$path")/.
        [[ ${vetted[$target]-} ]] ||
            (cd "$(dirname "$path")" && go vet "${target##*/}" && staticcheck "${target##*/}") || status=1
        vetted[$target]=yes
    done
    return $status
}

tidy() {
    local generated
    compile asan build.ninja >/dev/null || return
    mapfile -t generated < <(ninja -C build/asan -t targets rule CUSTOM_COMMAND | grep -E '\.(h|inc)$')
    ((${#generated[@]} == 0)) || compile asan "${generated[@]}" >/dev/null || return
    export -f tidy_unless_cached
    # shellcheck disable=SC2016 # The inner shell expands it.
    printf '%s\0' "$@" | xargs -0 -n 1 -P "$(nproc)" bash -c 'tidy_unless_cached "$0"'
}

# A pass is remembered under the content of the file, the headers of ours that it includes, and the set-up.
tidy_unless_cached() {
    local passes=${XDG_CACHE_HOME:-$HOME/.cache}/truegreen-dev/tidy key output
    key=$({
        clang-tidy-22 --version
        cat .clang-tidy .ci/build.sh meson.build src/meson.build
        c++ -MM -MG -nostdinc -Iinclude -Isrc "$1" | xargs sha256sum
    } 2>/dev/null | sha256sum | cut -c-64)
    [[ ! -e $passes/$key ]] || return 0
    output=$(clang-tidy-22 --quiet -p build/asan --extra-arg=-I"$PWD/src" "$1" 2>&1) || { echo "$output" && return 1; }
    mkdir -p "$passes" && touch "$passes/$key"
}
