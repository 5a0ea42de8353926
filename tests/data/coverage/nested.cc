/* Braces on lines of their own, a name with a comma, and a lambda that never runs. */
static volatile int sink;

template <class A, class B> static int larger(A a, B b)
// the brace is below
{
    if (a > b)
        sink = 1;
    return sink;
}

extern "C" int LLVMFuzzerTestOneInput(const unsigned char *data, unsigned long size) {
    auto never = [](int byte) {
        if (byte == 5)
            sink = 2;
    };
    if (size == 999)
        never(data[0]);
    if (size > 1)
        sink = larger(data[0], 50);
    return 0;
}
