#include <memory>

#include "forge/job_output.h"
#include "results/reader.h"

#ifdef TG_HAS_LIBZIP
#include <zip.h>
#endif

namespace tg::forge {

std::vector<Report> reports_in_zip([[maybe_unused]] std::string_view zip) {
    std::vector<Report> reports;
#ifdef TG_HAS_LIBZIP
    zip_source_t *source = zip_source_buffer_create(zip.data(), zip.size(), 0, nullptr);
    const std::unique_ptr<zip_t, void (*)(zip_t *)> archive(zip_open_from_source(source, ZIP_RDONLY, nullptr),
                                                            zip_discard);
    if (!archive) {
        zip_source_free(source);
        return {};
    }
    int64_t budget = int64_t{256} << 20;
    std::string buffer(size_t{64} << 10, '\0');
    for (zip_int64_t index = 0; index < zip_get_num_entries(archive.get(), 0); ++index) {
        const std::unique_ptr<zip_file_t, int (*)(zip_file_t *)> file(
            zip_fopen_index(archive.get(), index, 0), zip_fclose);
        ReportReader reader({});
        zip_int64_t size = -1;
        while (file && (size = zip_fread(file.get(), buffer.data(), buffer.size())) > 0 &&
               (budget -= size) > 0)
            reader.feed({buffer.data(), static_cast<size_t>(size)});
        // What could not be read may hold the real failure.
        if (size != 0)
            return {};
        if (Report report = reader.finish(); report.recognised)
            reports.push_back(std::move(report));
    }
#endif
    return reports;
}

} // namespace tg::forge
