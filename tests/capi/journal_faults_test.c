#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

#include "journal_support.h"

/* A batch takes several writes, and a few of them pass the threshold for compaction. */
enum { WRITERS = 16, ROUNDS = 3, BATCH = 600, PADDING = 1000 };

static tg_status record_batch(tg_journal *journal, int number, size_t count) {
    static tg_observation batch[BATCH];
    static char padding[PADDING + 1];
    char name[16];
    memset(padding, 'f', PADDING);
    snprintf(name, sizeof name, "%d", number);
    for (size_t i = 0; i < count; ++i)
        batch[i] = seen(name, padding, TG_OUTCOME_PASS);
    return tg_journal_record(journal, batch, count, sizeof batch[0], NULL);
}

static void write_and_acknowledge(int writer, int acknowledgements) {
    tg_journal *journal = NULL;
    if (tg_journal_open(&journal, NULL, NULL) != TG_OK)
        _exit(1);
    for (int number = writer * ROUNDS; number < (writer + 1) * ROUNDS; ++number)
        if (record_batch(journal, number, BATCH) != TG_OK ||
            write(acknowledgements, &(unsigned char){number}, 1) != 1)
            _exit(1);
    _exit(0);
}

static bool an_append_is_under_way(void) {
    char header[256] = "";
    const int file = open(journal_path(), O_RDONLY);
    assert_true(read(file, header, sizeof header - 1) > 0);
    close(file);
    return strtoul(strstr(header, "\"undo_rows\":") + strlen("\"undo_rows\":"), NULL, 10) != 0;
}

/* Stops the writer again and again until it is caught mid-write, and kills it. False if it ends first. */
static bool kill_mid_write(pid_t writer) {
    for (;;) {
        int status = 0;
        kill(writer, SIGSTOP);
        assert_int_equal(waitpid(writer, &status, WUNTRACED), writer);
        if (!WIFSTOPPED(status))
            return false;
        if (an_append_is_under_way()) {
            kill(writer, SIGKILL);
            return waitpid(writer, &status, 0) == writer;
        }
        kill(writer, SIGCONT);
        nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
    }
}

static pid_t start_writer(int writer, int acknowledgements) {
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0)
        write_and_acknowledge(writer, acknowledgements);
    return child;
}

static void killed_writers_cost_no_acknowledged_record(void **state) {
    size_t held[WRITERS * ROUNDS + 1] = {0};
    pid_t writers[WRITERS];
    int acknowledgements[2];
    int acknowledged = 0;
    tg_journal *journal = open_journal();
    tg_observations *loaded = NULL;
    tg_observation one;
    (void)state;
    assert_int_equal(record_batch(journal, WRITERS * ROUNDS, BATCH), TG_OK);
    assert_int_equal(pipe(acknowledgements), 0);
    for (int i = 0; i < WRITERS; ++i)
        writers[i] = start_writer(i, acknowledgements[1]);
    close(acknowledgements[1]);
    for (int i = 0; i < WRITERS / 2; ++i)
        kill_mid_write(writers[i]);
    for (int i = WRITERS / 2, status = 0; i < WRITERS; ++i)
        assert_true(waitpid(writers[i], &status, 0) == writers[i] && status == 0);

    assert_ok(tg_journal_load, journal, NULL, &loaded);
    assert_int_equal(tg_observations_malformed_lines(loaded), 0);
    for (size_t i = 0; tg_observations_get(loaded, i, &one, 1, sizeof one) == 1; ++i)
        ++held[one.test.size == 1 ? one.test.data[0] - '0'
                                  : (one.test.data[0] - '0') * 10 + one.test.data[1] - '0'];
    for (unsigned char number = 0; read(acknowledgements[0], &number, 1) == 1; ++acknowledged)
        assert_int_equal(held[number], BATCH);
    assert_true(acknowledged >= WRITERS / 2 * ROUNDS);
    for (int number = 0; number <= WRITERS * ROUNDS; ++number)
        assert_true(held[number] == 0 || held[number] == BATCH);
    close(acknowledgements[0]);
    tg_observations_free(loaded);
    tg_journal_free(journal);
}

/* With one writer, the append that is under way is certainly the victim's. */
static void half_a_batch_is_never_read_and_is_then_undone(void **state) {
    const int nowhere = open("/dev/null", O_WRONLY);
    tg_journal *journal = open_journal();
    (void)state;
    assert_int_equal(record_batch(journal, 0, BATCH), TG_OK);
    for (int attempts = 0; !kill_mid_write(start_writer(0, nowhere)); ++attempts)
        assert_true(attempts < 200);
    const size_t whole_batches = count_observations(journal, 0);
    assert_int_equal(whole_batches % BATCH, 0);
    assert_int_equal(record_batch(journal, 1, 1), TG_OK);
    assert_false(an_append_is_under_way());
    assert_int_equal(count_observations(journal, 0), whole_batches + 1);
    close(nowhere);
    tg_journal_free(journal);
}

static void a_file_size_limit_fails_the_append_and_leaves_no_trace(void **state) {
    tg_journal *journal = open_journal();
    struct rlimit usual;
    (void)state;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    for (size_t held = 0; held < 4; ++held) {
        const off_t before = held > 0 ? journal_status().st_size : 0;
        const struct rlimit small = {before + 50 + held * 100000, usual.rlim_max};
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &small), 0);
        const tg_status status = record_batch(journal, 0, BATCH);
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
        assert_int_equal(status, TG_ERROR_IO);
        assert_int_equal(journal_status().st_size, before);
        assert_int_equal(count_observations(journal, 0), held);
        assert_int_equal(record_batch(journal, 0, 1), TG_OK);
    }
    tg_journal_free(journal);
}

static void a_torn_line_does_not_cost_the_next_record(void **state) {
    tg_journal *journal = open_journal();
    (void)state;
    assert_int_equal(record_batch(journal, 0, 1), TG_OK);
    FILE *file = fopen(journal_path(), "a");
    fputs("{\"package\":\"pkg\",\"te", file);
    fclose(file);
    assert_int_equal(record_batch(journal, 0, 1), TG_OK);
    assert_int_equal(count_observations(journal, 1), 2);
    tg_journal_free(journal);
}

/* Counts compactions, which show as the file being replaced. */
static void append_and_watch(tg_journal *journal, bool distinct, int *rewrites) {
    static tg_observation batch[100];
    static char names[100][PADDING];
    for (int round = 0; round < 200; ++round) {
        const ino_t before = journal_status().st_ino;
        for (int i = 0; i < 100; ++i) {
            snprintf(names[i], PADDING, "%0900d", distinct ? round * 100 + i / 2 : 0);
            batch[i] = seen(names[i], "f", TG_OUTCOME_PASS);
        }
        assert_ok(tg_journal_record, journal, batch, 100, sizeof batch[0]);
        *rewrites += journal_status().st_ino != before;
    }
}

static void compaction_is_automatic_and_amortised(void **state) {
    tg_journal *journal = open_journal();
    int rewrites = 0;
    (void)state;
    assert_int_equal(record_batch(journal, 0, 1), TG_OK);
    append_and_watch(journal, false, &rewrites);
    assert_in_range(journal_status().st_size, 1, 4 << 20);
    append_and_watch(journal, true, &rewrites);
    assert_in_range(rewrites, 4, 8);
    assert_int_equal(count_observations(journal, 0), 40001);
    tg_journal_free(journal);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(killed_writers_cost_no_acknowledged_record),
        scratch_test(half_a_batch_is_never_read_and_is_then_undone),
        scratch_test(a_file_size_limit_fails_the_append_and_leaves_no_trace),
        scratch_test(a_torn_line_does_not_cost_the_next_record),
        scratch_test(compaction_is_automatic_and_amortised),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
