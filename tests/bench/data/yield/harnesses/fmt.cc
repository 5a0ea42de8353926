// fmt formats a few values by the input.
#define FMT_HEADER_ONLY
#include <fmt/chrono.h>
#include <fmt/format.h>

#include "harness.h"

IN_C void planted_fmt_alternate_precision(), planted_fmt_wide_fill(),
    planted_fmt_width_and_precision(uint64_t);

// A value that prints nothing, and looks at how it was to be printed.
struct Probe {};

template <> struct fmt::formatter<Probe> {
    detail::dynamic_format_specs<char> specs;

    auto parse(format_parse_context &context) {
        detail::dynamic_specs_handler<format_parse_context> handler(specs, context);
        return detail::parse_format_specs(context.begin(), context.end(), handler);
    }

    auto format(Probe, format_context &context) const {
        if (!bugs_are_planted)
            return context.out();
        if (specs.alt && specs.precision > 0)
            planted_fmt_alternate_precision();
        if (specs.fill.size() > 1 && specs.width > 0)
            planted_fmt_wide_fill();
        planted_fmt_width_and_precision(specs.width * (specs.precision + 1));
        return context.out();
    }
};

// A width of four digits or more only takes time.
static bool has_long_number(const uint8_t *data, size_t size) {
    for (size_t i = 0, digits = 0; i < size; i++) {
        digits = isdigit(data[i]) ? digits + 1 : 0;
        if (digits > 3)
            return true;
    }
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size > INPUT_MAX || has_long_number(data, size))
        return 0;
    // The library may look at the byte after the format.
    const std::string format(data, data + size);
    try {
        (void) fmt::format(fmt::runtime(format), 42, -1234.5678, "caf\u00e9\n", 'c', Probe(), 1e-30f, true,
                           std::chrono::seconds(98765), fmt::arg("name", 7u));
    } catch (const fmt::format_error &) {
    }
    return 0;
}
