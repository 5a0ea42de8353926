# Writes one part of a large target, in C: a tree of functions with branches that inputs take, and branches
# that they never take. Half of those lead to the code that all parts share, which is the hard case for
# counting what lies behind each.
BEGIN {
	print "#include <stddef.h>\n#include <stdint.h>\nextern volatile unsigned sink;"
	print "void shared(const uint8_t *data, size_t size);"
	for (f = functions - 1; f >= 0; f--) {
		printf "__attribute__((noinline)) static void f%d(const uint8_t *data, size_t size) {\n", f
		for (i = 0; i < 20; i++)
			printf "    if (data[%d] & %d) sink += %d;\n", i % 8, 2 ^ (i % 7), f + i
		printf "    if (size == %d) shared(data, size);\n", 1000 + f
		for (child = 4 * f + 1; child <= 4 * f + 4 && child < functions; child++)
			printf "    if (size %s) f%d(data, size);\n", child % 4 ? "> 4" : "> 2000", child
		print "}"
	}
	print "void part(const uint8_t *data, size_t size) { f0(data, size); }"
}
