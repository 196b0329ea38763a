//! Links an installed libtruegreen, or builds one from the sources in this package.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

const NEEDS: &str = "\
pkg-config finds no installed truegreen of this version, and building it failed. Either set PKG_CONFIG_PATH to
PREFIX/lib/pkgconfig of an installed one, or install Meson, Ninja, pkg-config, a C++20 compiler and the development
package of any library named above. On Debian, ./dev build in a checkout installs them all.";

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

fn probe(name: &str) -> Result<pkg_config::Library, pkg_config::Error> {
    let number = |part| variable(part).parse::<u32>().expect("Cargo gives the version");
    let next = match number("CARGO_PKG_VERSION_MAJOR") {
        0 => format!("0.{}", number("CARGO_PKG_VERSION_MINOR") + 1),
        major => (major + 1).to_string(),
    };
    pkg_config::Config::new()
        .range_version(env!("CARGO_PKG_VERSION")..next.as_str())
        .cargo_metadata(false)
        .env_metadata(true)
        .probe(name)
}

// The crate pkg-config would link an archive by its name alone, and the linker would then take the shared library.
fn link(library: &pkg_config::Library) {
    for archive in &library.link_files {
        println!("cargo:rustc-link-search=native={}", archive.with_file_name("").display());
        println!("cargo:rustc-link-lib=static:-bundle=truegreen");
    }
    for directory in &library.link_paths {
        println!("cargo:rustc-link-search=native={}", directory.display());
    }
    for name in &library.libs {
        println!("cargo:rustc-link-lib={name}");
    }
}

fn run(command: &mut Command) -> Result<(), String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let done = command.output().map_err(|error| format!("cannot run {program}: {error}"))?;
    if done.status.success() {
        return Ok(());
    }
    let [output, errors] = [&done.stdout, &done.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    Err(format!("{command:?} failed:\n{output}{errors}"))
}

fn build(out: &Path) -> Result<pkg_config::Library, String> {
    if variable("HOST") != variable("TARGET") {
        return Err(format!("this crate cannot compile the library for {}", variable("TARGET")));
    }
    for source in ["include", "src", "meson.build", "meson_options.txt"] {
        println!("cargo:rerun-if-changed={source}");
    }
    let (objects, prefix) = (out.join("objects"), out.join("prefix"));
    if !objects.join("build.ninja").exists() {
        run(Command::new("meson")
            .arg("setup")
            .args([&objects, Path::new("--prefix"), &prefix])
            .args(["-Ddefault_library=static", "-Dcommand=false", "-Dtests=disabled", "-Dlibdir=lib"])
            .arg(if variable("OPT_LEVEL") == "0" { "-Dbuildtype=plain" } else { "-Dbuildtype=release" })
            // A fallback would download into the package's own folder.
            .arg("--wrap-mode=nofallback"))?;
    }
    run(Command::new("meson").args(["compile", "--jobs", &variable("NUM_JOBS"), "-C"]).arg(&objects))?;
    run(Command::new("meson").args(["install", "--no-rebuild", "-C"]).arg(&objects).env_remove("DESTDIR"))?;
    probe(&prefix.join("lib/pkgconfig/truegreen-static.pc").to_string_lossy())
        .map_err(|error| error.to_string())
}

fn find_or_build() -> Result<pkg_config::Library, String> {
    if variable("CARGO_CFG_TARGET_OS") != "linux" {
        return Err("it needs Linux; list it under [target.'cfg(target_os = \"linux\")'.dependencies]".into());
    }
    // The archive comes first, because Cargo gives a dependency no way to set a program's run path.
    if let Ok(library) = probe("truegreen-static").or_else(|_| probe("truegreen")) {
        for archive in &library.link_files {
            println!("cargo:rerun-if-changed={}", archive.display());
        }
        return Ok(library);
    }
    build(&PathBuf::from(env::var_os("OUT_DIR").expect("Cargo gives OUT_DIR")))
        .map_err(|cause| format!("{cause}\n\n{NEEDS}"))
}

fn main() -> ExitCode {
    // Documentation and lints link nothing.
    println!("cargo:rerun-if-env-changed=DOCS_RS");
    if env::var_os("DOCS_RS").is_some() {
        return ExitCode::SUCCESS;
    }
    match find_or_build() {
        Ok(library) => link(&library),
        Err(message) => {
            eprintln!("truegreen: {message}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}
