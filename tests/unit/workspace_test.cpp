#include <cstdlib>

#include "workspace/glob.h"

#include "scratch.h"

using namespace tg;

namespace {

Strings expand(const Scratch &scratch, const std::string &absolute_pattern) {
    Strings names;
    for (const Path &file : expand_glob(absolute_pattern))
        names.push_back(file.lexically_relative(scratch.root));
    return names;
}

void root_is_the_repository_around_the_directory(void **) {
    Scratch scratch;
    scratch.shell("mkdir -p a/.git a/b; ln -s a/b link");
    scratch.options.set("directory", (scratch.root / "link").native());
    assert_text(scratch.open().root, scratch.root / "a/b");
    scratch.shell("git init -q");
    assert_text(scratch.open().root, scratch.root);
    assert_text(scratch.open().directory, scratch.root / "a/b");
    scratch.options.set("directory", (scratch.root / "gone").native());
    assert_true(contains(error_of([&] { scratch.open(); }), "gone: No such file"));
}

void options_override_settings_and_paths_become_absolute(void **) {
    Scratch scratch("odd[1]*");
    scratch.shell("git init -q; mkdir sub ../odd1x; touch a.xml sub/b.xml ../odd1x/decoy.xml");
    scratch.write(".truegreen/config.toml",
                  "\xef\xbb\xbfretries = 5\r\nflaky = 'pass'\r\nretry-budget = '2m'\r\n"
                  "junit = 'out/all.xml'\r\nreport = '*.xml'\r\n"
                  "[[accept]]\r\nkind = 'k'\r\nsubject = 's'\r\nreason = 'r'\r\n");
    scratch.options.set("directory", (scratch.root / "sub").native());
    scratch.options.parse("retries", "1");
    scratch.options.parse("report", "*.xml");
    scratch.options.parse("markdown", "../summary.md");

    const Options options = scratch.open().options;
    assert_int_equal(options.integer("retries"), 1);
    assert_text(options.text("flaky"), "pass");
    assert_int_equal(options.duration("retry-budget").count(), 120'000);
    assert_text(options.text("junit"), scratch.root / "out/all.xml");
    assert_text(options.text("markdown"), scratch.root / "summary.md");
    assert_list(expand(scratch, options.list("report").at(0)), "a.xml");
    assert_list(expand(scratch, options.list("report").at(1)), "sub/b.xml");
    assert_int_equal(options.acceptances.size(), 1);
    assert_text(options.acceptances[0].reason, "r");
}

void bad_settings_name_the_file_the_line_and_the_cause(void **) {
    const Scratch scratch;
    for (const auto &[text, cause] : std::vector<std::pair<std::string, std::string>>{
             {"retry_budget = '1m'", "did you mean 'retry-budget'?"},
             {"zzzzzzzz = 1", "the choices are accept,"},
             {"explain = true", "not in the settings"},
             {"retries = '3'", "a whole number"},
             {"retries = -1", "zero or more"},
             {"retry-budget = 30", "a duration"},
             {"flaky = 'maybe'", "fail|pass"},
             {"input = ['a', 1]", "a list of texts"},
             {"variant = ['bare']", "KEY=VALUE"},
             {"accept = [{kind = 'k', subject = 's'}]", "needs a 'reason'"},
             {"accept = [{kind = 'k', subject = 's', reason = ' '}]", "needs a 'reason'"},
             {"accept = [{kind = 'k', subject = 's', reasons = 'r'}]", "did you mean 'reason'?"},
             {"[accept]", "[[accept]]"},
             {"retries = = 2", "Error while parsing"}}) {
        scratch.write(".truegreen/config.toml", "# settings\n" + text + "\n");
        const std::string error = error_of([&] { scratch.open(); });
        if (!contains(error, ".truegreen/config.toml:2: ") || !contains(error, cause))
            assert_text(error, cause);
    }
    scratch.shell("rm .truegreen/config.toml; mkfifo .truegreen/config.toml");
    assert_true(contains(error_of([&] { scratch.open(); }), "not a regular file"));
}

void quarantine_file_is_the_option_then_ours_then_assays(void **) {
    Scratch scratch;
    assert_text(scratch.open().quarantine_file(), scratch.root / ".truegreen/flaky-tests.json");
    scratch.write(".assay/flaky-tests.json", "{}");
    assert_text(scratch.open().quarantine_file(), scratch.root / ".assay/flaky-tests.json");
    scratch.write(".truegreen/flaky-tests.json", "{}");
    assert_text(scratch.open().quarantine_file(), scratch.root / ".truegreen/flaky-tests.json");
    scratch.options.parse("quarantine", "mine.json");
    assert_text(scratch.open().quarantine_file(), scratch.root / "mine.json");
}

void each_workspace_has_its_own_place_in_the_cache(void **) {
    Scratch scratch;
    const auto base = [&] { return scratch.open().cache_directory().parent_path(); };
    unsetenv("TRUEGREEN_CACHE_DIR");
    setenv("HOME", "/home/someone", 1);
    setenv("XDG_CACHE_HOME", "relative", 1);
    assert_text(base(), "/home/someone/.cache/truegreen");
    setenv("XDG_CACHE_HOME", "/xdg", 1);
    assert_text(base(), "/xdg/truegreen");
    setenv("TRUEGREEN_CACHE_DIR", "/chosen", 1);
    assert_text(base(), "/chosen");
    assert_true(scratch.open().cache_directory() != Scratch().open().cache_directory());
    scratch.options.parse("cache-dir", "here");
    assert_text(base(), scratch.root / "here");
}

void globs_give_sorted_regular_files(void **) {
    const Scratch scratch("build[1]");
    scratch.shell(
        "mkdir -p a/b .git dir.xml; touch z.xml .h.xml a/y.xml a/b/x.xml a/n.txt .git/g.xml 'o[1].xml'; "
        "mkfifo pipe.xml; ln -s .. a/up; ln -s gone dangling.xml");
    const auto found = [&](const std::string &pattern) { return expand(scratch, scratch.root / pattern); };
    assert_list(found("*.xml"), ".h.xml o[1].xml z.xml");
    assert_list(found("**/?.xml"), "a/b/x.xml a/y.xml z.xml");
    assert_list(found("**/**/b/**/*"), "a/b/x.xml");
    assert_list(found("a/**"), "a/b/x.xml a/n.txt a/y.xml");
    assert_list(found("a/up/[x-z].xml"), "a/up/z.xml");
    assert_list(found("o[1].xml"), "o[1].xml");
    assert_list(found("a"), "");
    assert_list(found("missing/*"), "");
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(root_is_the_repository_around_the_directory),
        cmocka_unit_test(options_override_settings_and_paths_become_absolute),
        cmocka_unit_test(bad_settings_name_the_file_the_line_and_the_cause),
        cmocka_unit_test(quarantine_file_is_the_option_then_ours_then_assays),
        cmocka_unit_test(globs_give_sorted_regular_files),
        cmocka_unit_test(each_workspace_has_its_own_place_in_the_cache),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
