// Reads /proc/net. Asking through netlink would be quicker, but can load a kernel module.
#include <arpa/inet.h>
#include <array>
#include <charconv>

#include "base/error.h"
#include "snapshot/domains.h"
#include "snapshot/proc.h"

namespace tg::snapshot {
namespace {

struct Socket {
    std::string name;
    std::string inode;
    // Whether programs open such sockets all the time: UDP, Unix, or a port that the kernel chose.
    bool is_routine;
    bool is_udp_client = false;
};

uint32_t number(std::string_view text, int base) {
    uint32_t value = 0;
    std::from_chars(text.begin(), text.end(), value, base);
    return value;
}

// The kernel prints an address as native 32-bit words.
std::string address_text(std::string_view hex) {
    std::array<uint32_t, 4> address{};
    for (size_t i = 0; i < address.size() && i * 8 < hex.size(); ++i)
        address[i] = number(hex.substr(i * 8, 8), 16);
    std::array<char, INET6_ADDRSTRLEN> text{};
    const bool is_v6 = hex.size() > 8;
    inet_ntop(is_v6 ? AF_INET6 : AF_INET, address.data(), text.data(), text.size());
    return is_v6 ? fmt::format("[{}]", text.data()) : text.data();
}

void add_internet_sockets(std::vector<Socket> &sockets) {
    const std::string range =
        read_file_if_present("/proc/sys/net/ipv4/ip_local_port_range").value_or("32768");
    const uint32_t first_chosen_port = number(range, 10);
    for (const std::string protocol : {"tcp", "tcp6", "udp", "udp6"}) {
        const bool is_tcp = protocol.starts_with("tcp");
        const std::string table = read_file_if_present("/proc/net/" + protocol).value_or("");
        // SLOT LOCAL REMOTE STATE QUEUES TIMER RETRANSMITS UID TIMEOUT INODE
        for (const std::string_view line : split(table, '\n')) {
            const auto words = words_of(line);
            if (words.size() < 10 || words[3] != (is_tcp ? "0A" : "07"))
                continue;
            const size_t colon = words[1].find(':');
            const uint32_t port = number(words[1].substr(colon + 1), 16);
            const bool is_chosen = port >= first_chosen_port;
            sockets.push_back({fmt::format("{}:{}:{}", protocol.substr(0, 3),
                                           address_text(words[1].substr(0, colon)), port),
                               std::string(words[9]), is_chosen || !is_tcp, is_chosen && !is_tcp});
        }
    }
}

void add_unix_sockets(std::vector<Socket> &sockets, std::string_view table) {
    // SLOT REFERENCES PROTOCOL FLAGS TYPE STATE INODE PATH
    for (const std::string_view line : split(table, '\n'))
        if (const auto words = words_of(line); words.size() >= 8 && words[3] == "00010000")
            sockets.push_back({fmt::format("unix:{}", line.substr(words[7].data() - line.data())),
                               std::string(words[6]), true});
}

// What the tests have open, and the eldest process above each holder.
std::map<std::string, std::string> tests_descriptors(const Context &context) {
    std::map<std::string, std::string> targets;
    if (context.marker.empty())
        return targets;
    std::vector<Process> processes = tests_processes(context);
    processes.push_back({"self", "", ""});
    for (const Process &process : processes)
        for (auto &[descriptor, target] : descriptors_of(process.pid))
            targets[std::move(target)] = process.eldest;
    return targets;
}

} // namespace

Domain collect_sockets(Context &context) {
    const std::optional<std::string> unix_table = read_file_if_present("/proc/net/unix");
    if (!unix_table)
        return absent("there is no /proc/net");
    std::vector<Socket> sockets;
    add_internet_sockets(sockets);
    add_unix_sockets(sockets, *unix_table);

    const auto held = tests_descriptors(context);
    const bool wants_all = context.scope.requires_domain("sockets");
    // By name, as the table can repeat a line while it changes, and workers can share a port.
    std::map<std::string, bool> listening;
    context.memory.socket_holders.clear();
    for (const Socket &socket : sockets) {
        const auto holder = held.find(fmt::format("socket:[{}]", socket.inode));
        const bool is_ours = holder != held.end();
        if (is_ours)
            context.memory.socket_holders[socket.name] = holder->second;
        if (is_ours || !socket.is_routine || (wants_all && !socket.is_udp_client))
            listening[socket.name] |= is_ours;
    }
    Items items;
    for (const auto &[name, is_ours] : listening)
        items.push_back({.name = name, .value = "listening", .local = is_ours});
    return present(std::move(items));
}

} // namespace tg::snapshot
