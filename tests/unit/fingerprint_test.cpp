#include <thread>

#include "workspace/fingerprint.h"
#include "workspace/go_tests.h"
#include "workspace/go_variant.h"

#include "scratch.h"

using namespace tg;

namespace {

Fingerprints take(const Scratch &scratch, const Strings &outputs = {}) {
    return {scratch.open(), outputs, nullptr};
}

// Until timestamps alone can show a later edit.
void let_files_settle() {
    std::this_thread::sleep_for(Duration(150));
}

void recheck_names_what_was_changed_added_or_removed(void **) {
    const Scratch scratch;
    scratch.shell("git init -q; echo '*.log' > .gitignore; touch edited removed same mode; git add .");
    Fingerprints fingerprints = take(scratch);
    const Digest before = fingerprints.of("");
    scratch.shell("touch run.log; mkdir __pycache__ empty; touch __pycache__/a.pyc; cat same; git status");
    fingerprints.recheck();
    assert_list(fingerprints.changed_inputs(""), "");
    assert_true(fingerprints.latest_tree() == fingerprints.tree());

    scratch.shell("echo x > edited; rm removed; touch added; chmod +x mode");
    fingerprints.recheck();
    assert_list(fingerprints.changed_inputs("any"), "added edited mode removed");
    assert_true(fingerprints.of("") == before);
    assert_true(fingerprints.latest_tree() == take(scratch).tree());

    scratch.shell(": > edited; touch removed; rm added; chmod -x mode");
    fingerprints.recheck();
    assert_list(fingerprints.changed_inputs(""), "added edited mode removed");
    assert_true(fingerprints.latest_tree() == fingerprints.tree());
}

void an_edit_that_was_undone_is_a_change(void **) {
    const Scratch scratch;
    scratch.write("code", "one");
    let_files_settle();
    Fingerprints fingerprints = take(scratch);
    scratch.shell("cp -p code ../saved; printf two > code; cp -p ../saved code");
    fingerprints.recheck();
    assert_list(fingerprints.changed_inputs(""), "code");
    assert_true(fingerprints.latest_tree() == fingerprints.tree());
}

void an_edit_within_one_timestamp_is_seen(void **) {
    const Scratch scratch;
    for (int round = 0; round < 20; ++round) {
        scratch.write("code", "one");
        Fingerprints fingerprints = take(scratch);
        scratch.write("code", "two");
        fingerprints.recheck();
        assert_true(fingerprints.latest_tree() != fingerprints.tree());
    }
}

void outputs_are_left_out_whether_named_before_or_after(void **) {
    const Scratch scratch;
    scratch.write("tests/code", "x");
    const Digest clean = take(scratch).of("");
    const Strings outputs{scratch.root / "test*", scratch.root / "html", scratch.root / "r[1].xml",
                          scratch.root};
    scratch.write("test-old.xml", "stale");
    Fingerprints early = take(scratch, outputs);
    Fingerprints late = take(scratch);
    scratch.shell("mkdir html; touch html/index test-new.xml 'r[1].xml'");
    early.recheck();
    late.recheck();
    assert_list(late.changed_inputs(""), "html/index r[1].xml test-new.xml");
    late.exclude(outputs);
    for (const Fingerprints *fingerprints : {&early, &late}) {
        assert_true(fingerprints->of("") == clean);
        assert_true(fingerprints->latest_tree() == fingerprints->tree());
        assert_list(fingerprints->changed_inputs(""), "");
    }
}

void variants_and_selections_count_but_the_path_does_not(void **) {
    const auto with_flag = [](const std::string &suffix) {
        const Scratch scratch;
        Fingerprints fingerprints = take(scratch);
        fingerprints.add_variant("flag", "-I" + scratch.root.native() + suffix);
        assert_true(fingerprints.of("", "TestA") != fingerprints.of(""));
        return fingerprints.of("");
    };
    assert_true(with_flag("/a") == with_flag("/a"));
    assert_true(with_flag("/a") != with_flag("/b"));
    assert_true(with_flag("-sibling") != with_flag("-sibling"));
}

void a_cancelled_token_stops_the_walk(void **) {
    const Scratch scratch;
    Cancel cancel;
    cancel.request(2);
    assert_false(error_of([&] { Fingerprints(scratch.open(), {}, &cancel); }).empty());
}

void a_go_package_changes_only_with_its_own_inputs(void **) {
    const Scratch scratch;
    scratch.write("go.mod", "module m\ngo 1.19\n");
    scratch.write("a/a_test.go", "package a\nimport (_ \"m/b\"; \"testing\")\nfunc TestA(*testing.T) {}");
    scratch.write("a/other_windows_test.go", "package a\nimport \"testing\"\nfunc TestW(*testing.T) {}");
    scratch.write("b/b.go", "package b\nimport \"embed\"\n//go:embed web\nvar web embed.FS");
    scratch.write("b/web/index", "");
    scratch.write("c/c.go", "package c");
    Fingerprints fingerprints = take(scratch);
    fingerprints.add_go_packages({.flags = {"-tags=y,x"}});
    assert_list(fingerprints.go_packages(), "m/a m/b m/c");
    assert_list(fingerprints.go_tests("m/a"), "TestA");
    assert_text(fingerprints.labels().at("tags"), "x,y");
    assert_text(fingerprints.labels().at("race"), "false");

    scratch.shell(
        "mkdir a/testdata; touch README a/notes.txt a/testdata/new b/new.go b/new_test.go b/web/new");
    fingerprints.recheck();
    assert_list(fingerprints.changed_inputs("m/a"), "a/testdata/new b/new.go b/web/new");
    assert_list(fingerprints.changed_inputs("m/b"), "b/new.go b/new_test.go b/web/new");
    assert_list(fingerprints.changed_inputs("m/c"), "");

    scratch.write("go.mod", "module m\ngo 1.18\n");
    fingerprints.exclude({scratch.root / "a/testdata/*"});
    fingerprints.recheck();
    assert_list(fingerprints.changed_inputs("m/a"), "b/new.go b/web/new go.mod");
}

void without_go_nothing_is_added(void **) {
    const Scratch scratch;
    Fingerprints fingerprints = take(scratch);
    fingerprints.add_go_packages({.patterns = {"./..."}});
    assert_true(fingerprints.of("") == take(scratch).of(""));
    scratch.write("go.mod", "module m\n");
    scratch.write("m.go", "package m\n");
    fingerprints.add_go_packages({.program = "no-such-go"});
    assert_list(fingerprints.go_packages(), "");
}

void go_flags_have_one_spelling(void **) {
    assert_true(
        parse_go_flags("-race '-ldflags=-s -w' --tags=b,a", {}) ==
        parse_go_flags("-tags=z -short", {"-tags=a b a", "-race=1", "-ldflags=-s -w", "-short=false"}));
    assert_true(parse_go_flags("-gcflags=a=-N", {"-gcflags=b=-l"}) != parse_go_flags("", {"-gcflags=b=-l"}));
}

void only_real_test_functions_are_declared(void **) {
    assert_list(declared_go_tests(R"go(package p
        // func TestComment(t *testing.T) {}
        /* func TestBlock(t *testing.T) {} */
        const source = `
func TestRaw(t *testing.T) {}`
        func TestMain(m *testing.M) { _ = '{'; _ = "\"{" }
        func (s *suite) TestMethod(t *testing.T) {}
        func Testify(t *testing.T) {}
        func Test(*T) {}
        func Test_one(t *alias.T) {}; func TestÜber(
            t *testing.T,
        ) {}
        func TestCutOff()go"),
                "Test Test_one TestÜber");
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(recheck_names_what_was_changed_added_or_removed),
        cmocka_unit_test(an_edit_that_was_undone_is_a_change),
        cmocka_unit_test(an_edit_within_one_timestamp_is_seen),
        cmocka_unit_test(outputs_are_left_out_whether_named_before_or_after),
        cmocka_unit_test(variants_and_selections_count_but_the_path_does_not),
        cmocka_unit_test(a_cancelled_token_stops_the_walk),
        cmocka_unit_test(a_go_package_changes_only_with_its_own_inputs),
        cmocka_unit_test(without_go_nothing_is_added),
        cmocka_unit_test(go_flags_have_one_spelling),
        cmocka_unit_test(only_real_test_functions_are_declared),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
