// A library that no list of ours names. It fails, allocates and copies for its callers.
#include <cstddef>
#define APART __attribute__((noinline))

namespace zork {
struct Line {
    const char *file; // null for a message that names no place
    int number;
    ~Line();
};
void give_up(const char *file, int number);
char *allocate(size_t size);
void copy(char *to, size_t size);
int parse_list(int n);
int parse_map(int n);
} // namespace zork
