/* The guard, on a scratch tree and on this process. */
#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "support.h"

static tg_options *options;
static tg_guard *guard;
static char report[4096];

static void configure(const char *domain) {
    assert_ok(tg_options_new, &options);
    assert_ok(tg_options_add_text, options, S("domain"), S(domain));
    assert_ok(tg_options_set_text, options, S("dir"), S("store"));
    assert_ok(tg_options_set_duration, options, S("settle"), 0);
    if (strcmp(domain, "files") == 0) {
        assert_ok(tg_options_add_text, options, S("path"), S("tree"));
        assert_int_equal(mkdir("tree", 0755) | mkdir("tree/folder", 0755), 0);
        write_text_file("tree/folder/file", "one");
    }
}

static void open_guard(const char *domain) {
    configure(domain);
    assert_ok(tg_guard_open, &guard, options, NULL);
}

static uint64_t begin_in(tg_guard *owner, tg_span_kind kind, const char *name, uint64_t parent,
                         const char *modifies) {
    const tg_str pattern = S(modifies);
    uint64_t span = 0;
    assert_ok(tg_guard_begin, owner, kind, S(name), parent, &pattern, modifies ? 1 : 0, S("its job"), &span);
    return span;
}

static uint64_t begin(const char *name) {
    return begin_in(guard, TG_SPAN_TEST, name, 0, NULL);
}

/* Keeps the report, and returns the number of changes, or -1 if unjudged. */
static int changes_in(tg_findings *findings) {
    const tg_str text = tg_findings_field(findings, S("report"));
    const tg_verdict verdict = tg_findings_verdict(findings);
    tg_counter changed;
    tg_findings_counters(findings, 0, &changed, 1, sizeof changed);
    snprintf(report, sizeof report, "%.*s", (int)text.size, text.data);
    tg_findings_free(findings);
    assert_true(verdict == TG_VERDICT_UNJUDGED || (verdict == TG_VERDICT_RED) == (changed.value > 0));
    return verdict == TG_VERDICT_UNJUDGED ? -1 : (int)changed.value;
}

static int end_in(tg_guard *owner, uint64_t span) {
    tg_findings *findings = NULL;
    assert_ok(tg_guard_end, owner, span, &findings);
    return changes_in(findings);
}

static int end(uint64_t span) {
    return end_in(guard, span);
}

static int finish_and_free(tg_guard *owner) {
    tg_findings *findings = NULL;
    assert_ok(tg_guard_finish, owner, NULL, &findings);
    tg_guard_free(owner);
    return changes_in(findings);
}

static int finish(void) {
    tg_options_free(options);
    return finish_and_free(guard);
}

#define assert_reported(words)                                                                               \
    do {                                                                                                     \
        if (!strstr(report, words))                                                                          \
            fail_msg("'%s' is not in: %s", words, report);                                                   \
    } while (0)

static void blames_only_the_test_that_changed_a_file(void **state) {
    (void)state;
    open_guard("files");
    assert_int_equal(end(begin("before")), 0);
    uint64_t test = begin("culprit");
    write_text_file("tree/folder/file", "two");
    assert_int_equal(end(test), 1);
    assert_reported("changed by test culprit\n");
    assert_int_equal(end(begin("after")), 0);
    test = begin("cleaner");
    write_text_file("tree/folder/file", "one");
    assert_int_equal(end(test), 0);
    write_text_file("tree/stray", "");
    assert_int_equal(finish(), 2);
    assert_reported("by test culprit");
    assert_reported("added outside any test");
    assert_null(strstr(report, "walks"));
}

static void follows_directories_that_are_made_and_moved(void **state) {
    (void)state;
    open_guard("files");
    uint64_t test = begin("mover");
    assert_int_equal(rename("tree/folder", "tree/moved") | mkdir("tree/moved/deep", 0755), 0);
    write_text_file("tree/moved/deep/early", "");
    assert_int_equal(end(test), 6);
    test = begin("writer");
    write_text_file("tree/moved/deep/early", "late");
    write_text_file("tree/moved/file", "two");
    assert_int_equal(end(test), 2);
    test = begin("remover");
    assert_int_equal(rename("tree/moved", "outside") | symlink("../outside", "tree/moved"), 0);
    assert_int_equal(end(test), 1);
    test = begin("outsider");
    write_text_file("outside/file", "three");
    assert_int_equal(end(test), 0);
    test = begin("replacer");
    assert_int_equal(rename("tree", "old") | mkdir("tree", 0755), 0);
    write_text_file("tree/new", "");
    assert_int_equal(end(test), 1);
    assert_int_equal(finish(), 10);
}

static void sees_writes_through_hard_links(void **state) {
    (void)state;
    configure("files");
    assert_int_equal(link("tree/folder/file", "outside"), 0);
    write_text_file("tree/single", "one");
    assert_ok(tg_guard_open, &guard, options, NULL);
    uint64_t test = begin("outsider");
    write_text_file("outside", "two");
    assert_int_equal(end(test), 1);
    test = begin("linker");
    assert_int_equal(link("tree/single", "tree/folder/twin"), 0);
    write_text_file("tree/folder/twin", "two");
    assert_int_equal(end(test), 2);
    assert_int_equal(finish(), 3);
}

static void the_closing_check_sees_what_no_event_shows(void **state) {
    (void)state;
    configure("files");
    const int file = open("tree/folder/file", O_RDWR);
    char *mapped = mmap(NULL, 3, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    mapped[0] = 'o';
    assert_ok(tg_guard_open, &guard, options, NULL);
    const uint64_t test = begin("mapper");
    mapped[0] = 'O';
    assert_int_equal(end(test), 0);
    assert_int_equal(finish(), 1);
    assert_reported("only the closing check saw it");
    assert_int_equal(munmap(mapped, 3) | close(file), 0);
}

static void walks_when_events_overflow(void **state) {
    char limit[32] = "";
    (void)state;
    FILE *setting = fopen("/proc/sys/fs/inotify/max_queued_events", "r");
    assert_true(setting && fgets(limit, sizeof limit, setting) && fclose(setting) == 0);
    open_guard("files");
    const uint64_t test = begin("storm");
    for (long events = strtol(limit, NULL, 10); events > 0; events -= 2)
        assert_int_equal(chmod("tree/folder", 0755), 0);
    write_text_file("tree/folder/file", "two");
    assert_int_equal(end(test), 1);
    assert_int_equal(finish(), 1);
    assert_reported("1 walks");
}

static void names_all_that_overlapped(void **state) {
    (void)state;
    open_guard("files");
    const uint64_t first = begin("first");
    const uint64_t second = begin("second");
    write_text_file("tree/left", "");
    write_text_file("tree/temporary", "");
    const uint64_t late = begin("late");
    assert_int_equal(end(first), 0);
    assert_int_equal(unlink("tree/temporary"), 0);
    assert_int_equal(end(second), 1);
    assert_reported("overlapped: test first, test second\n");
    assert_int_equal(end(late), 0);
    assert_int_equal(finish(), 1);
}

static void a_declared_change_is_due_when_its_test_ends(void **state) {
    (void)state;
    open_guard("files");
    const uint64_t bystander = begin("bystander");
    uint64_t test = begin_in(guard, TG_SPAN_TEST, "tidy", 0, "files");
    write_text_file("tree/folder/file", "two");
    assert_int_equal(end(begin("brief")), 0);
    write_text_file("tree/folder/file", "one");
    assert_int_equal(end(test), 0);
    test = begin_in(guard, TG_SPAN_TEST, "untidy", 0, "tree/folder");
    write_text_file("tree/folder/file", "two");
    assert_int_equal(end(test), 1);
    assert_reported("test untidy declared it (its job), but did not undo it");
    assert_int_equal(end(bystander), 0);
    assert_int_equal(finish(), 1);
}

static void a_fixture_owns_its_changes(void **state) {
    (void)state;
    open_guard("files");
    uint64_t test = begin("first");
    const uint64_t fixture = begin_in(guard, TG_SPAN_FIXTURE, "server", test, NULL);
    write_text_file("tree/removed", "");
    write_text_file("tree/left", "");
    assert_ok(tg_guard_hold, guard, fixture);
    assert_int_equal(end(test), 0);
    test = begin("last");
    assert_fails(TG_ERROR_ARGUMENT, "within itself", tg_guard_resume, guard, fixture, fixture);
    assert_ok(tg_guard_resume, guard, fixture, test);
    assert_int_equal(unlink("tree/removed"), 0);
    assert_int_equal(end(fixture), 1);
    assert_reported("added by fixture server\n");
    assert_int_equal(end(test), 0);
    assert_fails(TG_ERROR_ARGUMENT, "has ended", tg_guard_hold, guard, fixture);
    assert_int_equal(finish(), 1);
}

static void guards_know_of_each_others_tests(void **state) {
    tg_guard *other = NULL;
    (void)state;
    open_guard("files");
    assert_ok(tg_guard_open, &other, options, NULL);
    const uint64_t ours = begin("ours");
    const uint64_t theirs = begin_in(other, TG_SPAN_TEST, "theirs", 0, NULL);
    write_text_file("tree/left", "");
    write_text_file("tree/temporary", "");
    assert_int_equal(end(ours), 0);
    assert_int_equal(finish(), 0);
    assert_reported("whose guard will judge it");
    assert_int_equal(unlink("tree/temporary"), 0);
    assert_int_equal(end_in(other, theirs), 1);
    assert_reported("overlapped: test ours, test theirs\n");
    assert_int_equal(finish_and_free(other), 1);
    assert_int_equal(rmdir("store"), 0);
}

static void a_guard_that_starts_late_accepts_anothers_undoing(void **state) {
    tg_guard *late = NULL;
    (void)state;
    open_guard("files");
    const uint64_t ours = begin("ours");
    write_text_file("tree/temporary", "");
    assert_ok(tg_guard_open, &late, options, NULL);
    const uint64_t theirs = begin_in(late, TG_SPAN_TEST, "theirs", 0, NULL);
    assert_int_equal(unlink("tree/temporary"), 0);
    assert_int_equal(end(ours), 0);
    assert_int_equal(end_in(late, theirs), 0);
    assert_int_equal(finish_and_free(late), 0);
    assert_int_equal(finish(), 0);
}

static void a_guard_that_died_is_not_waited_for(void **state) {
    tg_guard *other = NULL;
    (void)state;
    open_guard("files");
    assert_ok(tg_guard_open, &other, options, NULL);
    begin_in(other, TG_SPAN_TEST, "crashed", 0, NULL);
    const uint64_t ours = begin("ours");
    write_text_file("tree/left", "");
    tg_guard_free(other);
    assert_int_equal(end(ours), 1);
    assert_reported("test crashed, test ours");
    assert_int_equal(finish(), 1);
}

static void sees_this_process_change(void **state) {
    (void)state;
    configure("environment");
    assert_ok(tg_options_add_text, options, S("domain"), S("directory"));
    assert_ok(tg_options_add_text, options, S("domain"), S("umask"));
    assert_ok(tg_options_add_text, options, S("domain"), S("descriptors"));
    setenv("TOKEN", "hunter2", 1);
    assert_ok(tg_guard_open, &guard, options, NULL);
    const uint64_t test = begin("careless");
    const int file = open("leaked", O_CREAT | O_WRONLY, 0600);
    const mode_t mask = umask(0123);
    assert_int_equal(setenv("TOKEN", "hunter3", 1) | chdir("/"), 0);
    assert_int_equal(end(test), 4);
    assert_reported("+TOKEN: set (value differs)");
    assert_reported("+umask: 0123");
    assert_reported("+working directory: /\n");
    assert_reported("/leaked: open as");
    assert_null(strstr(report, "hunter"));
    umask(mask);
    assert_int_equal(close(file) | unsetenv("TOKEN"), 0);
    assert_int_equal(finish(), 4); /* What the runner does to itself between tests is no finding. */
}

/* Listens when it is told to, and answers. */
static pid_t start_server(int channel) {
    char byte = 0;
    const pid_t child = fork();
    if (child != 0)
        return child;
    const struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const int server = socket(AF_INET, SOCK_STREAM, 0);
    alarm(120);
    if (read(channel, &byte, 1) == 1 &&
        bind(server, (const struct sockaddr *)&address, sizeof address) == 0 && listen(server, 1) == 0 &&
        write(channel, &byte, 1) == 1)
        pause();
    _exit(1);
}

static void a_server_and_its_sockets_belong_to_whoever_started_it(void **state) {
    int channel[2];
    char byte = 0;
    (void)state;
    configure("default");
    assert_ok(tg_options_add_text, options, S("path"), S("absent"));
    assert_ok(tg_options_add_text, options, S("ignore"), S("packages"));
    assert_ok(tg_options_add_text, options, S("ignore"), S("systemd"));
    /* Other programs on this machine may open fixed ports, which are lower than these. */
    assert_ok(tg_options_add_text, options, S("ignore"), S("sockets"));
    assert_ok(tg_options_add_text, options, S("watch"), S("sockets:tcp:127.0.0.1:[3-6]????"));
    assert_ok(tg_guard_open, &guard, options, NULL);
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, channel), 0);
    const uint64_t fixture = begin_in(guard, TG_SPAN_FIXTURE, "server", 0, NULL);
    const pid_t child = start_server(channel[1]);
    assert_ok(tg_guard_hold, guard, fixture);
    const uint64_t test = begin("client");
    assert_true(write(channel[0], &byte, 1) == 1 && read(channel[0], &byte, 1) == 1);
    const int blamed_on_test = end(test);
    const int blamed_on_fixture = end(fixture);
    assert_true(kill(child, SIGKILL) == 0 && waitpid(child, NULL, 0) == child);
    assert_int_equal(blamed_on_test, 0);
    assert_int_equal(blamed_on_fixture, 2);
    assert_reported("+tcp:127.0.0.1:");
    assert_int_equal(close(channel[0]) | close(channel[1]), 0);
    assert_int_equal(finish(), 2);
}

static void supply(const char *value, const char *failure) {
    const tg_state_item item = {S("rows"), S(value)};
    assert_ok(tg_guard_supply, guard, S("database"), &item, 1, sizeof item, S(failure));
}

static void a_domain_that_is_not_supplied_is_unjudged(void **state) {
    (void)state;
    open_guard("umask");
    supply("1", NULL);
    supply("1", NULL);
    uint64_t test = begin("inserter");
    supply("2", NULL);
    assert_int_equal(end(test), 1);
    assert_reported("-rows: 1\n+rows: 2\n");
    supply("2", NULL);
    test = begin("unseen");
    supply("", "connection refused");
    assert_int_equal(end(test), -1);
    assert_reported("connection refused");
    supply("2", NULL);
    test = begin("seen");
    supply("2", NULL);
    assert_int_equal(end(test), 0);
    assert_int_equal(finish(), -1);
    assert_reported("not supplied");
}

static void snapshots_keep_a_callers_domain(void **state) {
    tg_snapshot *taken = NULL, *loaded = NULL, *live = NULL;
    tg_findings *findings = NULL;
    tg_state_item item = {{"a\0\xff%", 4}, S("1")};
    (void)state;
    configure("files");
    assert_ok(tg_snapshot_take, &taken, NULL, options, NULL);
    assert_fails(TG_ERROR_ARGUMENT, "built in", tg_snapshot_supply, taken, S("files"), NULL, 0, 0, S(""));
    assert_ok(tg_snapshot_supply, taken, S("database"), &item, 1, sizeof item, S(""));
    assert_ok(tg_snapshot_save, &findings, taken, S("first"), options);
    assert_int_equal(changes_in(findings), 0);
    assert_ok(tg_snapshot_load, &loaded, S("first"), options);
    assert_ok(tg_snapshot_take, &live, loaded, NULL, NULL);
    assert_ok(tg_snapshot_diff, &findings, loaded, live, NULL);
    assert_int_equal(changes_in(findings), -1);
    for (int changes = 0; changes < 2; ++changes, item.value = S("2")) {
        assert_ok(tg_snapshot_supply, live, S("database"), &item, 1, sizeof item, S(""));
        assert_ok(tg_snapshot_diff, &findings, loaded, live, NULL);
        assert_int_equal(changes_in(findings), changes);
    }
    assert_fails(TG_ERROR_ARGUMENT, "NULL", tg_snapshot_diff, &findings, loaded, NULL, NULL);
    assert_ok(tg_snapshot_delete, S("first"), options);
    assert_fails(TG_ERROR_NOT_FOUND, "first", tg_snapshot_delete, S("first"), options);
    tg_snapshot_free(taken);
    tg_snapshot_free(loaded);
    tg_snapshot_free(live);
    tg_options_free(options);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(blames_only_the_test_that_changed_a_file),
        scratch_test(follows_directories_that_are_made_and_moved),
        scratch_test(sees_writes_through_hard_links),
        scratch_test(the_closing_check_sees_what_no_event_shows),
        scratch_test(walks_when_events_overflow),
        scratch_test(names_all_that_overlapped),
        scratch_test(a_declared_change_is_due_when_its_test_ends),
        scratch_test(a_fixture_owns_its_changes),
        scratch_test(guards_know_of_each_others_tests),
        scratch_test(a_guard_that_starts_late_accepts_anothers_undoing),
        scratch_test(a_guard_that_died_is_not_waited_for),
        scratch_test(sees_this_process_change),
        scratch_test(a_server_and_its_sockets_belong_to_whoever_started_it),
        scratch_test(a_domain_that_is_not_supplied_is_unjudged),
        scratch_test(snapshots_keep_a_callers_domain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
