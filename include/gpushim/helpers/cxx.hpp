/* helpers.h in C++. */
#ifndef GPUSHIM_HELPERS_CXX_HPP
#define GPUSHIM_HELPERS_CXX_HPP

/* Or else g++ -Wextra warns of each field that GSH_DESC leaves at its default. */
#pragma GCC system_header

#include "shared.h"

#include <complex>
#include <initializer_list>
#include <type_traits>

#define GSH_DTYPE_(type) gsh_helpers_::dtype_of<type>::value
#define GSH_IS_CONST_(type) std::is_const<type>::value
#define GSH_REQUIRE_(condition, complaint) gsh_helpers_::complaint<(condition), __LINE__>::zero
#define GSH_VALUE_(type, ...) gsh_helpers_::temporary<type>(__VA_ARGS__)
#define GSH_LIST_(type, ...) std::initializer_list<type>{__VA_ARGS__}.begin()
#define GSH_DESC_(type, ...)                                                                       \
    GSH_VALUE_(type, __extension__ type{.struct_size = sizeof(type), __VA_ARGS__})
#define GSH_VIEW_(array) gsh_helpers_::view_of(array)
#define GSH_ARGUMENT_(x) gsh_helpers_::pass(x)

#ifdef __clang__
#define GSH_BORROWED_ [[clang::lifetimebound]]
#else
#define GSH_BORROWED_
#endif

namespace gsh_helpers_ {

/* A value whose address can be taken, as a compound literal's can in C. If that is kept too long,
 * Clang warns, and a call finds no size there. */
template <class T>
struct temporary : T {
    temporary(const T &value) : T(value) {}
    ~temporary() {
        static_cast<volatile int64_t &>(this->struct_size) = 0;
    }
    T *operator&() GSH_BORROWED_ {
        return this;
    }
    const T *operator&() const GSH_BORROWED_ {
        return this;
    }
};

template <bool fits, int line>
struct too_many_extents {
    static_assert(fits, "too many extents");
    static constexpr int zero = 0;
};

template <class T>
struct dtype_of;
template <class T>
struct dtype_of<const T> : dtype_of<T> {};
#define GSH_DTYPE_CASE_(type, dtype, kind)                                                         \
    template <>                                                                                    \
    struct dtype_of<type> : std::integral_constant<int32_t, (dtype)> {};
GSH_NUMBER_TYPES_(GSH_DTYPE_CASE_)
GSH_DTYPE_CASE_(bool, GSH_BOOL, )
GSH_DTYPE_CASE_(std::complex<float>, GSH_COMPLEX64, )
GSH_DTYPE_CASE_(std::complex<double>, GSH_COMPLEX128, )

template <class T, int64_t... extents>
struct shaped {
    static gsh_view view() {
        static_assert(sizeof...(extents) > 0, "not an array, so use GSH_HOST_VIEW");
        static_assert(sizeof...(extents) <= GSH_MAX_NDIM, "too many extents");
        return gsh_shaped_(GSH_DTYPE_(T), GSH_IS_CONST_(T), sizeof...(extents),
                           GSH_LIST_(int64_t, extents...));
    }
};
template <class T, size_t count, int64_t... extents>
struct shaped<T[count], extents...> : shaped<T, extents..., count> {};

template <class T>
gsh_view view_of(T &array) {
    return GSH_PLACE_(&array, shaped<T>::view());
}

template <class T>
typename std::enable_if<std::is_integral<T>::value, gsh_argument>::type pass(T value) {
    return std::is_signed<T>::value
               ? gsh_argument_of_(GSH_ARGUMENT_INTEGER, 0, static_cast<int64_t>(value), NULL)
               : gsh_argument_of_(GSH_ARGUMENT_UNSIGNED, static_cast<uint64_t>(value), 0, NULL);
}

template <class T>
typename std::enable_if<std::is_enum<T>::value, gsh_argument>::type pass(T value) {
    return pass(static_cast<typename std::underlying_type<T>::type>(value));
}

static inline gsh_argument pass(double value) {
    return gsh_real_argument_(value);
}

static inline gsh_argument pass(const std::complex<double> &value) {
    return gsh_argument_of_(GSH_ARGUMENT_COMPLEX, 0, 0, &value);
}

static inline gsh_argument pass(const gsh_view &view) {
    return gsh_argument_of_(GSH_ARGUMENT_VIEW, 0, 0, &view);
}

static inline gsh_argument pass(const gsh_view *view) {
    return gsh_argument_of_(GSH_ARGUMENT_VIEW, 0, 0, view);
}

static inline gsh_argument pass(gsh_texture texture) {
    return gsh_argument_of_(GSH_ARGUMENT_TEXTURE, texture.id, 0, NULL);
}

static inline gsh_argument pass(gsh_surface surface) {
    return gsh_argument_of_(GSH_ARGUMENT_SURFACE, surface.id, 0, NULL);
}

static inline gsh_argument pass(gsh_argument argument) {
    return argument;
}

} // namespace gsh_helpers_

#endif
