# The Rust binding's tests and linters.

# Cargo finds the optimised library here, and so never compiles it again.
stage_release() { install_release "$PWD/build/prefix"; }

test_rust() {
    stage_release
    PKG_CONFIG_PATH=$PWD/build/prefix/lib/pkgconfig cargo test --quiet --locked --package truegreen
}

# With DOCS_RS, the build script looks for no library.
lint_rust() {
    local options=(--quiet --locked --workspace --target-dir build/cargo/lint)
    DOCS_RS=1 cargo clippy "${options[@]}" --all-targets -- --deny warnings &&
        DOCS_RS=1 RUSTDOCFLAGS="--deny warnings" cargo doc "${options[@]}" --no-deps --lib
}
