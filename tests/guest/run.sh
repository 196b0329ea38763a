#!/usr/bin/env bash
# Runs inside the guest. Each part's output is printed between "=== NAME" and "=== exit STATUS".
[[ $0 == /payload/run ]] || exit 2
export LD_LIBRARY_PATH=/payload/lib PATH=/payload:$PATH
cd /tmp || exit

part() {
    echo "=== $1"
    "${@:2}" 2>&1 | cat
    echo "=== exit ${PIPESTATUS[0]}"
}

prepare() {
    local unit units=/etc/systemd/system
    systemctl is-system-running --wait
    for unit in started enabled; do
        printf '[Service]\nExecStart=sleep 900\n[Install]\nWantedBy=multi-user.target\n' >$units/$unit.service
    done
    printf '[Service]\nExecStart=sleep 1\n' >$units/tick.service
    printf '[Timer]\nOnActiveSec=1\nOnUnitInactiveSec=1\nAccuracySec=1ms\n' >$units/tick.timer
    systemctl daemon-reload && systemctl start tick.timer && ip link add eth0.100 type dummy &&
        mkdir /opt/point && echo a >/etc/probe.conf && udevadm settle
}

kernel_state() { cut -d ' ' -f 1 /proc/modules && cat /proc/mounts && dmesg | grep -i -e sysctl -e deprecated; }

take_changes_nothing() {
    kernel_state >first
    truegreen snapshot take idle || return
    kernel_state | diff first -
}

idle() {
    local round status=0
    while :; do date >/tmp/busy; done >/dev/null 2>&1 &
    for ((round = 0; round < 100 && status == 0; round++)); do
        truegreen snapshot check idle || status=$?
    done
    kill $!
    return $status
}

as_nobody() { setpriv --reuid=65534 --regid=65534 --clear-groups "$@"; }

part prepare prepare
part take take_changes_nothing
part idle idle
part user-take as_nobody truegreen snapshot take mine
part user-check as_nobody truegreen snapshot check mine --json
# Into a file, which the daemon that it leaves behind may keep open.
careless_tests >/dev/null 2>careless.txt
echo "status $?" >>careless.txt
part careless cat careless.txt
part check truegreen snapshot check idle --json
part files file_tests
