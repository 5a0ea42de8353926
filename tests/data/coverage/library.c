/* Built once for each library, with its function's name as CLASSIFY. */
#include <stddef.h>
#include <stdint.h>

#ifndef CLASSIFY
#define CLASSIFY linked_classify
#endif
#ifndef SHIFT
#define SHIFT 0
#endif

int CLASSIFY(const uint8_t *data, size_t size);

int CLASSIFY(const uint8_t *data, size_t size) {
    int sum = 0;
    for (size_t i = 0; i < size; i++)
        switch ((data[i] + SHIFT) % 11) {
        case 0:
            sum += 3;
            break;
        case 1:
            sum ^= 5;
            break;
        case 2:
            if (i % 2 == 0)
                sum--;
            break;
        case 3:
            if (sum > 4)
                return sum;
            break;
        case 4:
            sum /= 2;
            break;
        default:
            sum++;
        }
    return sum;
}
