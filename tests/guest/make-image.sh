#!/usr/bin/env bash
# Makes DIR/disk.img and DIR/vmlinuz: Debian 12 with systemd and its 6.1 kernel. Needs root.
# The guest unpacks the tar archive on its second disk, runs /payload/run, and powers off.
set -euo pipefail

out=$1
mkdir -p "$out"
work=$(mktemp --directory "$out/work.XXXXXX")
trap 'rm -rf --one-file-system "$work"' EXIT
root=$work/root
cd "$work"

# shellcheck disable=SC2016 # The $(...) is apt's.
mirrors=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm' 'Component: main')
debootstrap --variant=minbase --include=systemd,systemd-sysv,dbus,kmod,procps,udev,iproute2 \
    bookworm "$root" "${mirrors%%$'\n'*}"

kernel=$(apt-cache depends linux-image-cloud-amd64 | awk '/Depends: linux-image/ { print $2 }')
apt-get -o APT::Sandbox::User=root download "$kernel"
dpkg --extract ./*.deb kernel
cp -a kernel/lib/modules "$root/lib/"
chroot "$root" depmod "${kernel#linux-image-}"
rm -rf "$root"/var/cache/apt/archives/*.deb "$root"/var/lib/apt/lists/*_* "$root"/usr/share/{doc,locale,man}

cat >"$root/etc/systemd/system/payload.service" <<'END'
[Unit]
SuccessAction=poweroff-force
FailureAction=poweroff-force

[Service]
Type=exec
ExecStart=/bin/sh -c 'udevadm settle && mkdir /payload && tar -xf /dev/nvme0n2 -C /payload && exec /payload/run'
StandardOutput=tty
StandardError=tty
TTYPath=/dev/ttyS1
END

mkfs.ext4 -q -d "$root" disk.img 900M
cp kernel/boot/vmlinuz-* vmlinuz
chmod a+r disk.img vmlinuz
mv vmlinuz disk.img "$out/"
