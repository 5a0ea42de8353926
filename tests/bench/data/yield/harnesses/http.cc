// Boost.Beast reads an HTTP request.
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "harness.h"

namespace http = boost::beast::http;

IN_C void planted_http_delete(), planted_http_repeated_field(), planted_http_path(uint64_t);

static void inspect(const http::request<http::string_body> &request) {
    if (request.method() == http::verb::delete_)
        planted_http_delete();
    for (const auto &field : request)
        if (field.name() != http::field::unknown && request.count(field.name()) > 1)
            planted_http_repeated_field();
    planted_http_path(hash_of(request.target().data(), request.target().size()));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size > INPUT_MAX)
        return 0;
    http::request_parser<http::string_body> parser;
    boost::beast::error_code error;
    parser.eager(true);
    parser.body_limit(INPUT_MAX);
    // The library reads nothing until it has seen the end of a header.
    const std::string text = std::string(data, data + size) + "\r\n\r\n";
    parser.put(boost::asio::buffer(text), error);
    if (bugs_are_planted)
        inspect(parser.get());
    (void) parser.get().keep_alive();
    (void) parser.get().chunked();
    return 0;
}
