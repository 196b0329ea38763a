#include "workspace/executables.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <elf.h>

#include "base/walk.h"

namespace tg {
namespace {

// As many whole records as the file holds there.
template <typename Record>
std::vector<Record> read_records(const OpenFile &file, uint64_t offset, uint64_t size) {
    const std::string bytes = file.read(offset, size);
    std::vector<Record> records(bytes.size() / sizeof(Record));
    if (!records.empty())
        std::memcpy(records.data(), bytes.data(), records.size() * sizeof(Record));
    return records;
}

std::string_view string_at(std::string_view table, uint64_t offset) {
    table.remove_prefix(std::min<uint64_t>(offset, table.size()));
    return table.substr(0, table.find('\0'));
}

class ElfHasher {
public:
    ElfHasher(const OpenFile &file, std::vector<Elf64_Shdr> sections)
        : file_(file), sections_(std::move(sections)) {}

    Digest hash(const Elf64_Ehdr &header) {
        const std::string names = table(header.e_shstrndx);
        hasher_.field(Digest{header.e_machine, header.e_entry});
        for (const Elf64_Shdr &section : sections_)
            if ((section.sh_flags & SHF_ALLOC) != 0)
                add_section(string_at(names, section.sh_name), section);
        return hasher_.digest();
    }

private:
    std::string table(size_t index) const {
        return index < sections_.size() ? file_.read(sections_[index].sh_offset, sections_[index].sh_size)
                                        : "";
    }

    // The search path lies among the dynamic strings and shifts the others, so those are read through the
    // symbols and dependencies that use them.
    void add_section(std::string_view name, const Elf64_Shdr &section) {
        if (name == ".note.gnu.build-id" || name == ".note.go.buildid" || section.sh_type == SHT_STRTAB ||
            section.sh_type == SHT_GNU_verneed || section.sh_type == SHT_GNU_verdef)
            return;
        hasher_.field(name);
        if (section.sh_type == SHT_DYNAMIC)
            return add_dependencies(section);
        if (section.sh_type == SHT_DYNSYM)
            return add_symbols(section);
        hasher_.field(Digest{section.sh_flags, section.sh_size});
        if (section.sh_type != SHT_NOBITS)
            file_.read(section.sh_offset, section.sh_size,
                       [&](std::string_view piece) { hasher_.bytes(piece); });
    }

    void add_dependencies(const Elf64_Shdr &section) {
        const std::string strings = table(section.sh_link);
        for (const Elf64_Dyn &entry : read_records<Elf64_Dyn>(file_, section.sh_offset, section.sh_size))
            if (entry.d_tag == DT_NEEDED)
                hasher_.field(file_name(string_at(strings, entry.d_un.d_val)));
    }

    void add_symbols(const Elf64_Shdr &section) {
        const std::string strings = table(section.sh_link);
        for (const Elf64_Sym &symbol : read_records<Elf64_Sym>(file_, section.sh_offset, section.sh_size))
            hasher_.field(string_at(strings, symbol.st_name)).field(Digest{symbol.st_info, symbol.st_value});
    }

    const OpenFile &file_;
    std::vector<Elf64_Shdr> sections_;
    Hasher hasher_;
};

bool is_native_elf(const Elf64_Ehdr &header) {
    constexpr int byte_order = std::endian::native == std::endian::little ? ELFDATA2LSB : ELFDATA2MSB;
    return std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_ident[EI_CLASS] == ELFCLASS64 &&
           header.e_ident[EI_DATA] == byte_order && header.e_shentsize == sizeof(Elf64_Shdr);
}

// Scripts, and binaries whose sections cannot be told apart, count whole.
Digest hash_executable(const OpenFile &file) {
    const auto headers = read_records<Elf64_Ehdr>(file, 0, sizeof(Elf64_Ehdr));
    if (headers.empty() || !is_native_elf(headers[0]))
        return hash_content(file);
    const Elf64_Ehdr &header = headers[0];
    auto sections = read_records<Elf64_Shdr>(file, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
    if (sections.empty() || sections.size() != header.e_shnum)
        return hash_content(file);
    return ElfHasher(file, std::move(sections)).hash(header);
}

bool is_shared_library(std::string_view name) {
    return name.substr(0, name.find_last_not_of(".0123456789") + 1).ends_with(".so");
}

} // namespace

FileSource executable_files(const std::vector<Path> &executables, const Path &build_directory) {
    auto list = [=] {
        Strings paths(executables.begin(), executables.end());
        if (!build_directory.empty())
            walk_tree(build_directory, [&](const std::string &path, const DirectoryEntry &entry) {
                if (entry.type == DirectoryEntry::Type::file && is_shared_library(entry.name))
                    paths.push_back(path);
                return entry.name != ".git" && entry.name != "CMakeFiles";
            });
        return paths;
    };
    return {.base = build_directory, .list = std::move(list), .hash = hash_executable};
}

} // namespace tg
