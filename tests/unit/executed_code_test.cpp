// What a runner executes beyond the work tree: test executables and Python's packages.
#include <set>

#include "workspace/fingerprint.h"

#include "scratch.h"

using namespace tg;

namespace {

// Builds with debug information, a build id and an absolute search path, as CMake does.
void build(const Scratch &scratch, int library_value, int program_value) {
    scratch.write(".gitignore", "build\n");
    scratch.shell(fmt::format(R"(mkdir -p build/lib; cd build
        echo 'int value(void) {{ return {}; }}' > value.c
        echo 'int value(void); int main(void) {{ return value() + {}; }}' > main.c
        cc -g -shared -fPIC -Wl,--build-id,-soname,libvalue.so.1 -o lib/libvalue.so.1 "$PWD/value.c"
        cc -g -Wl,--build-id,-rpath,"$PWD/lib" -o program "$PWD/main.c" lib/libvalue.so.1)",
                              library_value, program_value));
}

Digest with_program(const Scratch &scratch) {
    Fingerprints fingerprints(scratch.open(), {}, nullptr);
    fingerprints.add_executables({scratch.root / "build/program"}, scratch.root / "build");
    return fingerprints.of("");
}

void an_executable_counts_by_what_it_runs(void **) {
    const Scratch here;
    const Scratch there("a-clone-with-a-much-longer-name-than-the-first");
    build(here, 1, 1);
    build(there, 1, 1);
    const Digest original = with_program(here);
    assert_true(read_file(here.root / "build/program") != read_file(there.root / "build/program"));
    assert_true(with_program(there) == original);
    build(there, 1, 2);
    assert_true(with_program(there) != original);
    build(there, 2, 1);
    assert_true(with_program(there) != original);
}

void scripts_and_damaged_executables_count_whole(void **) {
    const Scratch scratch;
    build(scratch, 1, 1);
    std::set<Digest> seen{with_program(scratch)};
    for (const char *change :
         {"truncate -s -100 build/program", "truncate -s 70 build/program", "echo 'exit 0' > build/program",
          "echo 'exit 1' > build/program", "rm build/program"}) {
        scratch.shell(change);
        assert_true(seen.insert(with_program(scratch)).second);
    }
}

// What pip leaves for a wheel with a launcher, which holds the environment's path.
void install(const Scratch &scratch, const std::string &version) {
    const Path site = ".venv/lib/site-packages";
    const std::string code = fmt::format("version = '{}'\n", version);
    const std::string place = hash_bytes(scratch.root.native()).hex();
    scratch.write(".venv/pyvenv.cfg", place);
    scratch.write(site / "demo/__init__.py", code);
    scratch.write(site / "demo/__pycache__/__init__.pyc", place);
    scratch.write(site / "demo.pth", scratch.root.native());
    scratch.write(site / "demo-1.dist-info/direct_url.json", place);
    scratch.write(
        site / "demo-1.dist-info/RECORD",
        fmt::format("../../bin/demo,sha256={0},9\r\ndemo.pth,sha256={0},9\r\n"
                    "demo-1.dist-info/direct_url.json,sha256={0},32\r\ndemo-1.dist-info/RECORD,,\r\n"
                    "demo/__init__.py,sha256={1},{2}\r\ndemo/__pycache__/__init__.pyc,,\r\n",
                    place, hash_bytes(code).hex(), code.size()));
}

Fingerprints with_python(const Scratch &scratch, std::vector<Path> more = {}) {
    Fingerprints fingerprints(scratch.open(), {}, nullptr);
    more.push_back(scratch.root / ".venv/lib/site-packages");
    fingerprints.add_python_path(more);
    return fingerprints;
}

void installed_packages_count_wherever_the_environment_is(void **) {
    const Scratch here;
    const Scratch there;
    install(here, "1");
    install(there, "1");
    assert_true(with_python(here).of("") == with_python(there).of(""));

    Fingerprints during = with_python(there);
    install(there, "2");
    during.recheck();
    assert_true(contains(join(during.changed_inputs(""), " "), "RECORD"));
    std::set<Digest> seen{with_python(here).of("")};
    for (const char *change : {"true", "touch loose.py", "touch demo/unowned.json",
                               "echo 'import x' > demo.pth", "sleep 0.02; sed -i s/2/3/ demo/__init__.py"}) {
        there.shell(std::string("cd .venv/lib/site-packages; ") + change);
        assert_true(seen.insert(with_python(there).of("")).second);
    }
}

void directories_on_the_path_count_unless_the_tree_covers_them(void **) {
    const Scratch scratch;
    scratch.write("src/app.py", "");
    scratch.write("../outside/helper.py", "");
    scratch.write("../editable/tool/__init__.py", "");
    assert_true(with_python(scratch, {scratch.root, scratch.root / "src", scratch.base / "missing"}).of("") ==
                with_python(scratch).of(""));

    scratch.write(".venv/pyvenv.cfg", "");
    scratch.write(
        ".venv/lib/site-packages/__editable___tool_1_finder.py",
        fmt::format("MAPPING: dict[str, str] = {{'tool': '{}/editable/tool'}}\n", scratch.base.native()));
    const auto current = [&] { return with_python(scratch, {scratch.base / "outside"}).of(""); };
    std::set<Digest> seen{current()};
    scratch.shell("cd ../outside; mkdir __pycache__; touch __pycache__/helper.pyc run.log");
    assert_true(seen.contains(current()));
    for (const char *file : {"../outside/helper.py", "../editable/tool/__init__.py"}) {
        scratch.write(file, "changed = True");
        assert_true(seen.insert(current()).second);
    }
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(an_executable_counts_by_what_it_runs),
        cmocka_unit_test(scripts_and_damaged_executables_count_whole),
        cmocka_unit_test(installed_packages_count_wherever_the_environment_is),
        cmocka_unit_test(directories_on_the_path_count_unless_the_tree_covers_them),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
