/* Counts a macro's arguments, and applies another macro to each, for helpers.h. */
#ifndef GPUSHIM_HELPERS_EACH_H
#define GPUSHIM_HELPERS_EACH_H

#define GSH_COUNT_(...)                                                                            \
    GSH_PICK_(__VA_ARGS__, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, \
              14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define GSH_PICK_(x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, x12, x13, x14, x15, x16, x17, x18, \
                  x19, x20, x21, x22, x23, x24, x25, x26, x27, x28, x29, x30, x31, x32, count,     \
                  ...)                                                                             \
    count

#define GSH_EACH_(f, ...) GSH_EACH_OF_(GSH_COUNT_(__VA_ARGS__))(f, __VA_ARGS__)
#define GSH_EACH_OF_(count) GSH_EACH_NAME_(count)
#define GSH_EACH_NAME_(count) GSH_EACH_##count##_

#define GSH_EACH_1_(f, x) f(x)
#define GSH_EACH_2_(f, x, ...) f(x), GSH_EACH_1_(f, __VA_ARGS__)
#define GSH_EACH_3_(f, x, ...) f(x), GSH_EACH_2_(f, __VA_ARGS__)
#define GSH_EACH_4_(f, x, ...) f(x), GSH_EACH_3_(f, __VA_ARGS__)
#define GSH_EACH_5_(f, x, ...) f(x), GSH_EACH_4_(f, __VA_ARGS__)
#define GSH_EACH_6_(f, x, ...) f(x), GSH_EACH_5_(f, __VA_ARGS__)
#define GSH_EACH_7_(f, x, ...) f(x), GSH_EACH_6_(f, __VA_ARGS__)
#define GSH_EACH_8_(f, x, ...) f(x), GSH_EACH_7_(f, __VA_ARGS__)
#define GSH_EACH_9_(f, x, ...) f(x), GSH_EACH_8_(f, __VA_ARGS__)
#define GSH_EACH_10_(f, x, ...) f(x), GSH_EACH_9_(f, __VA_ARGS__)
#define GSH_EACH_11_(f, x, ...) f(x), GSH_EACH_10_(f, __VA_ARGS__)
#define GSH_EACH_12_(f, x, ...) f(x), GSH_EACH_11_(f, __VA_ARGS__)
#define GSH_EACH_13_(f, x, ...) f(x), GSH_EACH_12_(f, __VA_ARGS__)
#define GSH_EACH_14_(f, x, ...) f(x), GSH_EACH_13_(f, __VA_ARGS__)
#define GSH_EACH_15_(f, x, ...) f(x), GSH_EACH_14_(f, __VA_ARGS__)
#define GSH_EACH_16_(f, x, ...) f(x), GSH_EACH_15_(f, __VA_ARGS__)
#define GSH_EACH_17_(f, x, ...) f(x), GSH_EACH_16_(f, __VA_ARGS__)
#define GSH_EACH_18_(f, x, ...) f(x), GSH_EACH_17_(f, __VA_ARGS__)
#define GSH_EACH_19_(f, x, ...) f(x), GSH_EACH_18_(f, __VA_ARGS__)
#define GSH_EACH_20_(f, x, ...) f(x), GSH_EACH_19_(f, __VA_ARGS__)
#define GSH_EACH_21_(f, x, ...) f(x), GSH_EACH_20_(f, __VA_ARGS__)
#define GSH_EACH_22_(f, x, ...) f(x), GSH_EACH_21_(f, __VA_ARGS__)
#define GSH_EACH_23_(f, x, ...) f(x), GSH_EACH_22_(f, __VA_ARGS__)
#define GSH_EACH_24_(f, x, ...) f(x), GSH_EACH_23_(f, __VA_ARGS__)
#define GSH_EACH_25_(f, x, ...) f(x), GSH_EACH_24_(f, __VA_ARGS__)
#define GSH_EACH_26_(f, x, ...) f(x), GSH_EACH_25_(f, __VA_ARGS__)
#define GSH_EACH_27_(f, x, ...) f(x), GSH_EACH_26_(f, __VA_ARGS__)
#define GSH_EACH_28_(f, x, ...) f(x), GSH_EACH_27_(f, __VA_ARGS__)
#define GSH_EACH_29_(f, x, ...) f(x), GSH_EACH_28_(f, __VA_ARGS__)
#define GSH_EACH_30_(f, x, ...) f(x), GSH_EACH_29_(f, __VA_ARGS__)
#define GSH_EACH_31_(f, x, ...) f(x), GSH_EACH_30_(f, __VA_ARGS__)
#define GSH_EACH_32_(f, x, ...) f(x), GSH_EACH_31_(f, __VA_ARGS__)

#endif
