// A loop that is left by no return: its callee throws, and it catches and tries again.
#include <cstdio>
#include <stdexcept>
#include <vector>

namespace codec {

struct Reader {
    std::vector<unsigned> words = std::vector<unsigned>(50000, 1);

    __attribute__((noinline)) void decode() const {
        unsigned sum = 0;
        for (const unsigned word : words)
            sum = sum * 31 + word;
        if (sum != 7)
            throw std::runtime_error("bad sum");
    }

    __attribute__((noinline)) int retry(const char *greeting) const {
        std::puts(greeting);
        for (;;) {
            try {
                decode();
                return 0;
            } catch (const std::exception &) {
            }
        }
    }
};

} // namespace codec

int main() {
    return codec::Reader().retry("begun");
}
