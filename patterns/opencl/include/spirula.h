// Forced on every OpenCL C file, to keep built-in functions away from the faults of clang's SPIR-V back end.
//
// A function is either spelled out here, or declared with a label that the back end does not know, so that it stays a
// call for `--opencl-lower-builtins`. A label is `spirula.NAME.REST`, where REST only tells the overloads apart and
// ends with the operand's type as the Itanium ABI mangles it. Declaring one overload hides all of clang's own.
// Every name of ours starts with two underscores, since the user's `-D` macros are already defined.

#pragma clang system_header

// The runtime is to define this, so clang does not. Headers that host and kernel share test for it.
#ifndef __OPENCL_VERSION__
#define __OPENCL_VERSION__ 300
#endif

// clang claims every extension and feature. A kernel that tests for one of these must take its other path.
#undef cl_amd_media_ops
#undef cl_amd_media_ops2
#undef cl_ext_float_atomics
#undef cl_intel_bfloat16_conversions
#undef cl_intel_device_side_avc_motion_estimation
#undef cl_intel_subgroup_buffer_prefetch
#undef cl_intel_subgroup_local_block_io
#undef cl_intel_subgroups
#undef cl_intel_subgroups_char
#undef cl_intel_subgroups_long
#undef cl_intel_subgroups_short
#undef cl_khr_extended_bit_ops
#undef cl_khr_gl_msaa_sharing
#undef cl_khr_kernel_clock
#undef cl_khr_mipmap_image
#undef cl_khr_mipmap_image_writes
#undef cl_khr_subgroup_named_barrier
#undef __opencl_c_device_enqueue
#undef __opencl_c_ext_fp16_global_atomic_add
#undef __opencl_c_ext_fp16_global_atomic_load_store
#undef __opencl_c_ext_fp16_global_atomic_min_max
#undef __opencl_c_ext_fp16_local_atomic_add
#undef __opencl_c_ext_fp16_local_atomic_load_store
#undef __opencl_c_ext_fp16_local_atomic_min_max
#undef __opencl_c_ext_fp32_global_atomic_add
#undef __opencl_c_ext_fp32_global_atomic_min_max
#undef __opencl_c_ext_fp32_local_atomic_add
#undef __opencl_c_ext_fp32_local_atomic_min_max
#undef __opencl_c_ext_fp64_global_atomic_add
#undef __opencl_c_ext_fp64_global_atomic_min_max
#undef __opencl_c_ext_fp64_local_atomic_add
#undef __opencl_c_ext_fp64_local_atomic_min_max
#undef __opencl_c_kernel_clock_scope_device
#undef __opencl_c_kernel_clock_scope_sub_group
#undef __opencl_c_kernel_clock_scope_work_group
#undef __opencl_c_pipes
#undef __opencl_c_program_scope_global_variables

// clang keeps no body of some `inline` functions, so each call must be inlined before it drops them.
#if !defined(__OPENCL_CPP_VERSION__) && !defined(inline)
#define inline inline __attribute__((__always_inline__))
#define __inline inline
#define __inline__ inline
#endif

#define __SPIRULA_CALL(label) __asm__("spirula." label) __attribute__((__overloadable__, __convergent__))
#define __SPIRULA_PURE(label) __asm__("spirula." label) __attribute__((__overloadable__, __const__))
#if defined(__OPENCL_CPP_VERSION__) || __OPENCL_C_VERSION__ >= 200
#define __SPIRULA_SINCE_2(...) __VA_ARGS__
#else
#define __SPIRULA_SINCE_2(...)
#endif

// Conversions to integers. The back end takes an integer operand's sign from the result, so only floats are left to it.
// A line for each function follows at the end of this file.

#define __SPIRULA_CONVERT(builtin, lane, limit, converted, ...) __extension__({ \
    __auto_type __x = (__VA_ARGS__); \
    typedef __typeof__(lane) __lane; \
    const int __is_float = __builtin_classify_type((__lane)0) == __builtin_classify_type(0.0f); \
    if (!__is_float) { limit } \
    __is_float ? builtin(__x) : converted; \
})
// A bound that the operand's type cannot hold cannot be passed.
#define __SPIRULA_CLAMP(least, greatest) \
    if ((__lane)-1 < 0 && (long)(__lane)(least) == (long)(least)) \
        __x = __x < (__lane)(least) ? (__typeof__(__x))((__lane)(least)) : __x; \
    if ((__lane)(greatest) > 0 && (ulong)(__lane)(greatest) == (ulong)(greatest)) \
        __x = __x > (__lane)(greatest) ? (__typeof__(__x))((__lane)(greatest)) : __x;

// The back end writes the aligned load as the packed one.
#define vloada_half3(offset, ...) vload_half3(0, (__VA_ARGS__) + 4 * (size_t)(offset))

// Barriers and fences. The back end orders no memory if the flags are no constant.

void barrier(cl_mem_fence_flags) __SPIRULA_CALL("work_group_barrier.old");
#ifdef __opencl_subgroup_builtins
void sub_group_barrier(cl_mem_fence_flags) __SPIRULA_CALL("sub_group_barrier.1");
__SPIRULA_SINCE_2(void sub_group_barrier(cl_mem_fence_flags, memory_scope) __SPIRULA_CALL("sub_group_barrier.2");)
#endif
__SPIRULA_SINCE_2(
    void work_group_barrier(cl_mem_fence_flags) __SPIRULA_CALL("work_group_barrier.1");
    void work_group_barrier(cl_mem_fence_flags, memory_scope) __SPIRULA_CALL("work_group_barrier.2");
    void atomic_work_item_fence(cl_mem_fence_flags, memory_order, memory_scope) __SPIRULA_CALL("atomic_work_item_fence.3");
)

// Asynchronous copies. Events make the back end write invalid binaries, and a copy has ended by the next barrier.

typedef uint __spirula_event;
#define event_t __spirula_event
void __spirula_copy(__local void *, const __global void *, size_t, size_t, uint) __SPIRULA_CALL("group_copy.in");
void __spirula_copy(__global void *, const __local void *, size_t, size_t, uint) __SPIRULA_CALL("group_copy.out");
void __spirula_wait(cl_mem_fence_flags) __SPIRULA_CALL("work_group_barrier.wait");
#define async_work_group_strided_copy(to, from, count, stride, event) \
    (__spirula_copy(to, from, count, stride, sizeof *(to)), (event_t)(event))
#define async_work_group_copy(to, from, count, event) async_work_group_strided_copy(to, from, count, 1, event)
#define wait_group_events(count, ...) \
    ((void)(count), (void)(__VA_ARGS__), __spirula_wait(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE))

// The back end writes a move as a copy. A short one is right all the same, since all of it is read first.
#define __builtin_memmove(to, from, length) __extension__({ \
    __auto_type __to = (to); \
    __auto_type __from = (from); \
    size_t __length = (length); \
    if (__builtin_constant_p(length) && (length) <= 64) __builtin_memcpy(__to, __from, length); \
    else for (size_t __i = 0; __i < __length; __i++) { \
        size_t __at = (size_t)__to < (size_t)__from ? __i : __length - 1 - __i; \
        ((__typeof__(__spirula_bytes(__to)))__to)[__at] = ((__typeof__(__spirula_bytes(__from)))__from)[__at]; \
    } \
    __to; \
})
// Names the pointer to bytes of its argument's address space, and is never called.
#define __SPIRULA_BYTES(space) space uchar *__spirula_bytes(const space void *) __attribute__((__overloadable__));
__SPIRULA_BYTES(__private) __SPIRULA_BYTES(__local) __SPIRULA_BYTES(__global) __SPIRULA_BYTES(__constant)

#ifdef __opencl_c_generic_address_space
__SPIRULA_BYTES(__generic)
#define get_fence(...) ((cl_mem_fence_flags)(to_local((const void *)(__VA_ARGS__)) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE))
#define __SPIRULA_IN_SHARED_SPACES(declare, ...) declare(__generic, __VA_ARGS__)
#define __SPIRULA_IN_ALL_SPACES(declare, ...) declare(__generic, __VA_ARGS__)
#else
#define __SPIRULA_IN_SHARED_SPACES(declare, ...) declare(__global, __VA_ARGS__) declare(__local, __VA_ARGS__)
#define __SPIRULA_IN_ALL_SPACES(declare, ...) \
    declare(__global, __VA_ARGS__) declare(__local, __VA_ARGS__) declare(__private, __VA_ARGS__)
#endif

// The atomics of OpenCL C 2.0. The back end drops `atomic_init`, the default order, and the update of `expected`.

#if defined(__OPENCL_CPP_VERSION__) || __OPENCL_C_VERSION__ >= 200
#define __SPIRULA_ORDERED(result, name, code, ...) \
    result name(__VA_ARGS__) __SPIRULA_CALL(#name ".0" code); \
    result name##_explicit(__VA_ARGS__, memory_order) __SPIRULA_CALL(#name ".1" code); \
    result name##_explicit(__VA_ARGS__, memory_order, memory_scope) __SPIRULA_CALL(#name ".2" code);
#define __SPIRULA_COMPARE(space, name, code, pointer, type) \
    bool name(pointer, space type *, type) __SPIRULA_CALL(#name ".0" #space code); \
    bool name##_explicit(pointer, space type *, type, memory_order, memory_order) __SPIRULA_CALL(#name ".2" #space code); \
    bool name##_explicit(pointer, space type *, type, memory_order, memory_order, memory_scope) \
        __SPIRULA_CALL(#name ".3" #space code);
#define __SPIRULA_ATOMICS(space, type, code) \
    void atomic_init(volatile space atomic_##type *, type) __SPIRULA_CALL("atomic_init." #space code); \
    __SPIRULA_ORDERED(type, atomic_load, #space code, volatile space atomic_##type *) \
    __SPIRULA_ORDERED(void, atomic_store, #space code, volatile space atomic_##type *, type) \
    __SPIRULA_ORDERED(type, atomic_exchange, #space code, volatile space atomic_##type *, type) \
    __SPIRULA_IN_ALL_SPACES(__SPIRULA_COMPARE, atomic_compare_exchange_strong, #space code, volatile space atomic_##type *, type) \
    __SPIRULA_IN_ALL_SPACES(__SPIRULA_COMPARE, atomic_compare_exchange_weak, #space code, volatile space atomic_##type *, type)
#define __SPIRULA_INTEGER_ATOMICS(space, type, code) \
    __SPIRULA_ATOMICS(space, type, code) \
    __SPIRULA_ORDERED(type, atomic_fetch_add, #space code, volatile space atomic_##type *, type) \
    __SPIRULA_ORDERED(type, atomic_fetch_sub, #space code, volatile space atomic_##type *, type) \
    __SPIRULA_ORDERED(type, atomic_fetch_and, #space code, volatile space atomic_##type *, type) \
    __SPIRULA_ORDERED(type, atomic_fetch_or, #space code, volatile space atomic_##type *, type) \
    __SPIRULA_ORDERED(type, atomic_fetch_xor, #space code, volatile space atomic_##type *, type) \
    __SPIRULA_ORDERED(type, atomic_fetch_min, #space code, volatile space atomic_##type *, type) \
    __SPIRULA_ORDERED(type, atomic_fetch_max, #space code, volatile space atomic_##type *, type)
#define __SPIRULA_FLAGS(space, code) \
    __SPIRULA_ORDERED(bool, atomic_flag_test_and_set, #space code, volatile space atomic_flag *) \
    __SPIRULA_ORDERED(void, atomic_flag_clear, #space code, volatile space atomic_flag *)
__SPIRULA_IN_SHARED_SPACES(__SPIRULA_INTEGER_ATOMICS, int, "i")
__SPIRULA_IN_SHARED_SPACES(__SPIRULA_INTEGER_ATOMICS, uint, "j")
__SPIRULA_IN_SHARED_SPACES(__SPIRULA_ATOMICS, float, "f")
__SPIRULA_IN_SHARED_SPACES(__SPIRULA_FLAGS, "i")
#if defined(cl_khr_int64_base_atomics) && defined(cl_khr_int64_extended_atomics)
__SPIRULA_IN_SHARED_SPACES(__SPIRULA_INTEGER_ATOMICS, long, "l")
__SPIRULA_IN_SHARED_SPACES(__SPIRULA_INTEGER_ATOMICS, ulong, "m")
#ifdef cl_khr_fp64
__SPIRULA_IN_SHARED_SPACES(__SPIRULA_ATOMICS, double, "d")
#endif
#endif
#endif

// Images. The back end writes signed and unsigned texels alike, and a channel's data type without its offset.

#if defined(__opencl_c_images) || !defined(__OPENCL_CPP_VERSION__) && __OPENCL_C_VERSION__ < 200
#if defined(__opencl_c_read_write_images) || __OPENCL_C_VERSION__ == 200 || __OPENCL_CPP_VERSION__ == 100
#define __SPIRULA_READ_WRITE(...) __VA_ARGS__
#else
#define __SPIRULA_READ_WRITE(...)
#endif
#define __SPIRULA_CHANNELS(access, image) \
    int get_image_channel_order(access image) __SPIRULA_PURE("get_image_channel_order." #access #image); \
    int get_image_channel_data_type(access image) __SPIRULA_PURE("get_image_channel_data_type." #access #image);
#define __SPIRULA_ALL_CHANNELS(image) \
    __SPIRULA_CHANNELS(__read_only, image) \
    __SPIRULA_CHANNELS(__write_only, image) \
    __SPIRULA_READ_WRITE(__SPIRULA_CHANNELS(__read_write, image))
#define __SPIRULA_READ(access, image, at) int4 read_imagei(access image, at) __SPIRULA_CALL("read_imagei." #access #image);
#define __SPIRULA_WRITE(access, image, at) void write_imagei(access image, at, int4) __SPIRULA_CALL("write_imagei." #access #image);
#define __SPIRULA_IMAGE(image, at) \
    __SPIRULA_ALL_CHANNELS(image) \
    __SPIRULA_READ(__read_only, image, at) \
    __SPIRULA_WRITE(__write_only, image, at) \
    __SPIRULA_READ_WRITE(__SPIRULA_READ(__read_write, image, at) __SPIRULA_WRITE(__read_write, image, at))
#define __SPIRULA_SAMPLED_IMAGE(image, lanes) \
    __SPIRULA_IMAGE(image, int##lanes) \
    int4 read_imagei(__read_only image, sampler_t, int##lanes) __SPIRULA_PURE("read_imagei." #image ".i"); \
    int4 read_imagei(__read_only image, sampler_t, float##lanes) __SPIRULA_PURE("read_imagei." #image ".f");
__SPIRULA_IMAGE(image1d_buffer_t, int)
__SPIRULA_SAMPLED_IMAGE(image1d_t, )
__SPIRULA_SAMPLED_IMAGE(image1d_array_t, 2)
__SPIRULA_SAMPLED_IMAGE(image2d_t, 2)
__SPIRULA_SAMPLED_IMAGE(image2d_array_t, 4)
__SPIRULA_SAMPLED_IMAGE(image3d_t, 4)
__SPIRULA_ALL_CHANNELS(image2d_depth_t)
__SPIRULA_ALL_CHANNELS(image2d_array_depth_t)
#endif

// Integer dot products, which the back end takes for those of floats.

#define __SPIRULA_PACKED_DOT(result, signs) \
    result dot_4x8packed_##signs##_##result(uint, uint) __SPIRULA_PURE("integer_dot_" #signs ".2"); \
    result dot_acc_sat_4x8packed_##signs##_##result(uint, uint, result) __SPIRULA_PURE("integer_dot_" #signs ".3");
__SPIRULA_PACKED_DOT(uint, uu) __SPIRULA_PACKED_DOT(int, ss) __SPIRULA_PACKED_DOT(int, us) __SPIRULA_PACKED_DOT(int, su)

#if defined(__OPENCL_CPP_VERSION__) || __OPENCL_C_VERSION__ >= 300
#define __SPIRULA_INTEGER_DOT(result, signs, first, second) \
    result dot(first, second) __SPIRULA_PURE("integer_dot_" #signs ".2v"); \
    result dot_acc_sat(first, second, result) __SPIRULA_PURE("integer_dot_" #signs ".3v");
__SPIRULA_INTEGER_DOT(uint, uu, uchar4, uchar4)
__SPIRULA_INTEGER_DOT(int, ss, char4, char4)
__SPIRULA_INTEGER_DOT(int, us, uchar4, char4)
__SPIRULA_INTEGER_DOT(int, su, char4, uchar4)
#define __SPIRULA_FLOAT_DOT(type, lanes) type __attribute__((__overloadable__, __const__)) dot(type##lanes, type##lanes);
#define __SPIRULA_FLOAT_DOTS(type) \
    __SPIRULA_FLOAT_DOT(type, ) __SPIRULA_FLOAT_DOT(type, 2) __SPIRULA_FLOAT_DOT(type, 3) __SPIRULA_FLOAT_DOT(type, 4)
__SPIRULA_FLOAT_DOTS(float)
#ifdef cl_khr_fp64
__SPIRULA_FLOAT_DOTS(double)
#endif
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__SPIRULA_FLOAT_DOTS(half)
#pragma OPENCL EXTENSION cl_khr_fp16 : disable
#endif
#endif

#ifdef cl_arm_integer_dot_product_int8
uint arm_dot(uchar4, uchar4) __SPIRULA_PURE("integer_dot_uu.arm");
int arm_dot(char4, char4) __SPIRULA_PURE("integer_dot_ss.arm");
#endif

// Votes. Of a predicate that is a constant, the back end keeps only the lowest bit.

#define __SPIRULA_TRUTH(...) ((int)((int)(__VA_ARGS__) != 0))
#ifdef __opencl_c_work_group_collective_functions
#define work_group_all(...) work_group_all(__SPIRULA_TRUTH(__VA_ARGS__))
#define work_group_any(...) work_group_any(__SPIRULA_TRUTH(__VA_ARGS__))
#endif
#ifdef __opencl_subgroup_builtins
#define sub_group_all(...) sub_group_all(__SPIRULA_TRUTH(__VA_ARGS__))
#define sub_group_any(...) sub_group_any(__SPIRULA_TRUTH(__VA_ARGS__))
#endif
#ifdef cl_khr_subgroup_non_uniform_vote
#define sub_group_non_uniform_all(...) sub_group_non_uniform_all(__SPIRULA_TRUTH(__VA_ARGS__))
#define sub_group_non_uniform_any(...) sub_group_non_uniform_any(__SPIRULA_TRUTH(__VA_ARGS__))
#endif
#ifdef cl_khr_subgroup_ballot
#define sub_group_ballot(...) sub_group_ballot(__SPIRULA_TRUTH(__VA_ARGS__))
#endif
#ifdef cl_khr_subgroup_non_uniform_arithmetic
#define sub_group_non_uniform_reduce_logical_and(...) sub_group_non_uniform_reduce_logical_and(__SPIRULA_TRUTH(__VA_ARGS__))
#define sub_group_non_uniform_reduce_logical_or(...) sub_group_non_uniform_reduce_logical_or(__SPIRULA_TRUTH(__VA_ARGS__))
#define sub_group_non_uniform_reduce_logical_xor(...) sub_group_non_uniform_reduce_logical_xor(__SPIRULA_TRUTH(__VA_ARGS__))
#define sub_group_non_uniform_scan_inclusive_logical_and(...) sub_group_non_uniform_scan_inclusive_logical_and(__SPIRULA_TRUTH(__VA_ARGS__))
#define sub_group_non_uniform_scan_inclusive_logical_or(...) sub_group_non_uniform_scan_inclusive_logical_or(__SPIRULA_TRUTH(__VA_ARGS__))
#define sub_group_non_uniform_scan_inclusive_logical_xor(...) sub_group_non_uniform_scan_inclusive_logical_xor(__SPIRULA_TRUTH(__VA_ARGS__))
#define sub_group_non_uniform_scan_exclusive_logical_and(...) sub_group_non_uniform_scan_exclusive_logical_and(__SPIRULA_TRUTH(__VA_ARGS__))
#define sub_group_non_uniform_scan_exclusive_logical_or(...) sub_group_non_uniform_scan_exclusive_logical_or(__SPIRULA_TRUTH(__VA_ARGS__))
#define sub_group_non_uniform_scan_exclusive_logical_xor(...) sub_group_non_uniform_scan_exclusive_logical_xor(__SPIRULA_TRUTH(__VA_ARGS__))
#endif
#ifdef cl_khr_subgroup_clustered_reduce
#define sub_group_clustered_reduce_logical_and(x, size) sub_group_clustered_reduce_logical_and(__SPIRULA_TRUTH(x), size)
#define sub_group_clustered_reduce_logical_or(x, size) sub_group_clustered_reduce_logical_or(__SPIRULA_TRUTH(x), size)
#define sub_group_clustered_reduce_logical_xor(x, size) sub_group_clustered_reduce_logical_xor(__SPIRULA_TRUTH(x), size)
#endif

// Rotations, which stop the back end unless it may use an extension that few devices have.

#ifdef cl_khr_subgroup_rotate
#define sub_group_clustered_rotate(x, by, cluster) \
    sub_group_shuffle(x, get_sub_group_local_id() & -(uint)(cluster) | get_sub_group_local_id() + (by) & (cluster) - 1)
#define sub_group_rotate(x, by) sub_group_clustered_rotate(x, by, get_max_sub_group_size())
#endif

