# The Python binding: for the tests, and as a wheel.

# Makes `import truegreen` work in build/venv, over the optimised shared library and the sources in place.
build_python() {
    local binding=$PWD/bindings/python library=$PWD/build/release/src
    build_release
    python "$binding/emit_extension.py" build/_raw.c >/dev/null
    if [[ ! $binding/truegreen/_raw.so -nt build/_raw.c ]]; then
        cc -O1 -shared -fPIC -Iinclude -I"$(python -c 'import sysconfig; print(sysconfig.get_path("include"))')" \
            build/_raw.c -o "$binding/truegreen/_raw.so" -L"$library" -Wl,-rpath,"$library" -ltruegreen
    fi
    echo "$binding" >"$(python -c 'import site; print(site.getsitepackages()[0])')/truegreen.pth"
}

# auditwheel copies the system libraries that we link into the wheel.
dev_wheel() {
    need build runners
    rm -rf build/dist build/wheel
    pip wheel --quiet --no-deps --config-settings=build-dir=build/wheel --wheel-dir build/wheel-plain .
    auditwheel repair --wheel-dir build/dist build/wheel-plain/*.whl
    rm -r build/wheel-plain
    say "wrote" build/dist/*.whl
}
