/* Tests that change the machine. They run only inside the guest. */
#include <setjmp.h>
#include <stdarg.h>
#include <unistd.h>

#include <truegreen/cmocka_state.h>

#include <cmocka.h>

static int shell(const char *command) {
    return system(command); /* NOLINT(bugprone-command-processor): every command is a literal */
}

#define SHELL_TEST(name, command)                                                                            \
    static void name(void **state) {                                                                         \
        (void)state;                                                                                         \
        assert_int_equal(shell(command), 0);                                                                 \
    }

SHELL_TEST(only_reads, "systemctl status cron.service; dpkg -l dpkg && sleep 3")
SHELL_TEST(installs, "dpkg -i /payload/probe.deb")
SHELL_TEST(holds, "echo procps hold | dpkg --set-selections")
SHELL_TEST(starts, "systemctl start --no-block started.service")
SHELL_TEST(enables, "systemctl enable enabled.service")
SHELL_TEST(masks, "systemctl mask masked.service")
SHELL_TEST(tunes, "sysctl -w vm.swappiness=17 net.ipv4.conf.eth0/100.forwarding=1")
SHELL_TEST(sets_a_secret, "sysctl -qw net.ipv4.tcp_fastopen_key=5ec2e75e-c2e75ec2-e75ec2e7-5ec2e75e")
SHELL_TEST(loads, "modprobe cpuid")
SHELL_TEST(mounts, "mount -t tmpfs none /opt/point")
SHELL_TEST(daemonises, "setsid sleep 600 &")
SHELL_TEST(
    restores_mtime,
    "touch -r /etc/probe.conf /tmp/times && echo b >/etc/probe.conf && touch -r /tmp/times /etc/probe.conf")
SHELL_TEST(cleans_up,
           "modprobe msr && systemctl start enabled.service && systemctl stop enabled.service && rmmod msr")

int main(void) {
    const struct CMUnitTest tests[] = {
        tg_cmocka_guarded_test(only_reads), tg_cmocka_guarded_test(installs),
        tg_cmocka_guarded_test(holds),      tg_cmocka_guarded_test(starts),
        tg_cmocka_guarded_test(enables),    tg_cmocka_guarded_test(masks),
        tg_cmocka_guarded_test(tunes),      tg_cmocka_guarded_test(sets_a_secret),
        tg_cmocka_guarded_test(loads),      tg_cmocka_guarded_test(mounts),
        tg_cmocka_guarded_test(daemonises), tg_cmocka_guarded_test(restores_mtime),
        tg_cmocka_guarded_test(cleans_up),
    };
    if (access("/payload/probe.deb", F_OK) != 0)
        return 2;
    tg_cmocka_state_open(NULL);
    return tg_cmocka_state_finish(cmocka_run_group_tests(tests, NULL, NULL));
}
