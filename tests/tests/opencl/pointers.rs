//! Pointers used in the ways that C allows and Vulkan does not, and types that Vulkan lacks.

use super::host::{Argument, Program, at_every_level, buffer, from_source, random, value};

/// Runs `body` in eight work-items, numbered `i`, on `a` and `b`, which hold 0, 1, 2... and 100, 101, 102...
/// Gives each work-item's `result`.
fn check(declarations: &str, body: &str, expected: impl Fn(i32) -> i32) {
    check_with(|source, test| at_every_level(source, test), declarations, body, expected);
}

/// The same, for what clang alone gets wrong.
fn check_source(body: &str, expected: impl Fn(i32) -> i32) {
    check_with(|source, test| from_source(source, test), "", body, expected);
}

/// Compiles a source, and gives the program to a test.
type Compile = fn(&str, &dyn Fn(&Program));

fn check_with(compile: Compile, declarations: &str, body: &str, expected: impl Fn(i32) -> i32) {
    let source = format!(
        "{declarations}
        kernel void k(global int *out, global int *a, global int *b, constant int *c, local int *tile) {{
          int i = get_global_id(0), result = 0;
          {body}
          out[i] = result;
        }}"
    );
    let numbers = |first: i32| buffer(&Vec::from_iter(first..first + 256));
    compile(&source, &|program| {
        let results =
            program.run("k", &[numbers(0), numbers(0), numbers(100), numbers(200), Argument::Local(256)], 1, 8);
        assert_eq!(results.read::<i32>(0)[..8], Vec::from_iter((0..8).map(&expected)));
    });
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn chosen_pointers() {
    check(
        "constant int T[4] = {7, 8, 9, 10}, U[2] = {-1, -2};",
        "constant int *p = i < 2 ? U + i : i < 6 ? T + i - 2 : c + i; result = *p;",
        |i| match i {
            0..2 => -1 - i,
            2..6 => 5 + i,
            _ => 200 + i,
        },
    );
    check(
        "",
        "int x = 1, y[3] = {2, 3, 4}, *p = i & 1 ? &x : y + a[i] / 4; *p += 10; result = x * 10000 + y[0] * 100 + y[1];",
        |i| match i {
            0 | 2 => 11203,
            4 | 6 => 10213,
            _ => 110203,
        },
    );
    check(
        "",
        "atomic_add((i & 1 ? a : b) + 9, i); barrier(CLK_GLOBAL_MEM_FENCE); result = a[9] * 1000 + b[9];",
        |_| 25121,
    );
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn pointers_in_memory() {
    let views = "typedef struct { global int *data; int stride; } View;
        __attribute__((noinline)) View shifted(View v, int by) { v.data += by * v.stride; return v; }
        void advance(global int **p) { ++*p; }";
    check(
        views,
        "View all[3] = {{a, 1}, {b, 2}, {b + 7, 3}}, v = shifted(all[i % 3], i); advance(&v.data); result = *v.data;",
        |i| [0, 100, 107][i as usize % 3] + i * (i % 3 + 1) + 1,
    );
    let context = "typedef struct { int count; global int *data; int table[100]; global int *other; } Context;
        __attribute__((noinline)) int look_up(Context c, int at) { c.table[0] = 5; return c.data[c.table[at]] + *c.other + c.count; }";
    let filled = "Context context = {1000, b, {0}, a + 1}; for (int k = 0; k < 8; k++) context.table[k] = a[k] * 2;
        result = look_up(context, i) + context.table[i];";
    check(context, filled, |i| 1101 + if i == 0 { 5 } else { i * 4 });
    let linked = "typedef struct Link { struct Link *next; int value; } Link;";
    let walk = "Link links[8], *head = 0;
        for (int k = 0; k <= i; k++) { links[k] = (Link){head, b[k]}; head = links + k; }
        for (; head; head = head->next) result = result * 2 + head->value;";
    check(linked, walk, |i| (0..=i).map(|k| (100 + k) << k).sum());
    let shared = "global int *local slots[8]; slots[i] = (i & 1 ? a : b) + i; barrier(CLK_LOCAL_MEM_FENCE); result = *slots[7 - i];";
    check("", shared, |i| 7 - i + i % 2 * 100);
    let names = r#"constant char *constant NAMES[] = {"zero", "one", "two" + 1}; constant int V[4] = {1, 2, 3, 4}; constant int *constant LAST = &V[3];"#;
    check(names, "result = NAMES[i % 3][1] + LAST[-(i & 3)] * 1000;", |i| {
        i32::from(b"eno"[i as usize % 3]) + (4 - i % 4) * 1000
    });
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn comparisons_and_differences() {
    let find = "global int *find(global int *p, global int *end, int x) { for (; p != end; p++) if (*p == x) return p; return 0; }
        void maybe(int *p) { if (p) *p += 1000; }";
    check(
        find,
        "global int *p = find(b, b + 5, 101 + i); result = p ? p - b : -1; maybe(0); maybe(i & 1 ? &result : 0);",
        |i| i % 2 * 1000 + if i < 4 { i + 1 } else { -1 },
    );
    check("", "for (global int *p = b + i; p >= b; p--) result += *p;", |i| (0..=i).map(|k| 100 + k).sum());
    check(
        "",
        "global char *p = (global char *)b + a[i] * 3; result = *(global int *)((size_t)(p + 3) & ~(size_t)3) + ((size_t)p & 3) * 1000;",
        |i| 100 + (i * 3 + 3) / 4 + i * 3 % 4 * 1000,
    );
    check("", "result = 2 * (a + i == a + 3) + 4 * (tile != 0) + 8 * (a != 0);", |i| 12 + 2 * i32::from(i == 3));
    let ranges = "global int *p = a, *end = a + 2; if (a[i] & 1) { p = b + 1; end = b + 4; a[9] = 0; }
        for (global int *first = p; p != end; p++) result += *p * (p - first);";
    check("", ranges, |i| if i % 2 == 1 { 102 + 103 * 2 } else { 1 });
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn memory_seen_as_other_types() {
    let packed = "typedef struct __attribute__((packed)) { char tag; int number; short rest; } Record;";
    let records = "global Record *r = (global Record *)a + i; *r = (Record){i, 0x01020304 * i, -i};
        barrier(CLK_GLOBAL_MEM_FENCE); r += (i ^ 1) - i; result = r->tag + r->number + r->rest * 2;";
    check(packed, records, |i| 0x0102_0303 * (i ^ 1));
    let union = "union { float f[2]; ulong whole; uchar bytes[8]; short4 shorts; } u = {{1.0f, a[i]}};
        u.bytes[i & 1] = 5; u.shorts.y += 1; result = (u.whole >> 32) ^ u.whole;";
    check("", union, |i| (i as f32).to_bits() as i32 ^ (0x3f81_0000 | 5 << (i % 2 * 8)));
    let local = "((local uchar *)tile)[i] = i + 1; tile[2] = 0; barrier(CLK_LOCAL_MEM_FENCE);
        atomic_add(tile + 2, tile[i & 1] >> 24); barrier(CLK_LOCAL_MEM_FENCE); result = tile[2] + ((local ushort *)tile)[i / 2];";
    check("", local, |i| 48 + i / 2 * 0x202 + 0x201);
    check(
        "",
        "bool flags[8]; for (int k = 0; k < 8; k++) flags[k] = a[k] % 3; result = flags[i] + 2 * flags[7 - i];",
        |i| i32::from(i % 3 != 0) + 2 * i32::from((7 - i) % 3 != 0),
    );
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn copies_and_fills() {
    let source = "typedef struct { float4 v[40]; } Big;
        kernel void k(global uchar *bytes, global int *words, global Big *bigs, int n) {
          int word;
          __builtin_memcpy(&word, bytes + n, 4);
          __builtin_memcpy(bytes + 20, words + 1, n);
          __builtin_memset(bytes + 41, n, 7);
          __builtin_memmove(bytes + 51, bytes + 50, n);
          for (int k = 0; k < n; k++) words[k + 8] = -1;
          words[0] = word;
          Big big = bigs[0];
          big.v[n].y = 1;
          bigs[1] = big;
        }";
    let (bytes, words, bigs) =
        (random(1, 64, |rng| rng.u8(..)), random(2, 64, |rng| rng.u8(..)), random(3, 320, |rng| rng.u32(..)));
    let (mut new_bytes, mut new_words, mut new_bigs) = (bytes.clone(), words.clone(), bigs[..160].repeat(2));
    new_bytes[20..25].copy_from_slice(&words[4..9]);
    new_bytes[41..48].fill(5);
    new_bytes.copy_within(50..55, 51);
    new_words[32..52].fill(0xff);
    new_words[..4].copy_from_slice(&bytes[5..9]);
    new_bigs[160 + 21] = 1_f32.to_bits();
    at_every_level(source, |program| {
        let results = program.run("k", &[buffer(&bytes), buffer(&words), buffer(&bigs), value(5)], 1, 1);
        assert_eq!(
            (results.read(0), results.read(1), results.read(2)),
            (new_bytes.clone(), new_words.clone(), new_bigs.clone())
        );
    });
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn long_vectors() {
    let loops = "int16 v = vload16(0, a + i), sum = 0; for (int k = 0; k < i; k++) sum = k & 1 ? sum + v : sum - v.sfedcba9876543210;
        sum[i] += 1000; result = sum[(i * 3) & 15] + sum.sb;";
    check("", loops, |i| {
        let lane = |n: i32| {
            (0..i).map(|k| if k % 2 == 1 { i + n } else { -(i + 15 - n) }).sum::<i32>() + 1000 * i32::from(n == i)
        };
        lane(i * 3 % 16) + lane(11)
    });
    let casts = "uchar16 bytes = as_uchar16(vload4(i, b)); long2 longs = as_long2(bytes + (uchar)1);
        result = bytes.s4 + (longs.y >> 32 & 0xffff) + as_short8(longs).s1 + any(bytes.hi == (uchar)110) * 10000 + all(bytes < (uchar)120) * 20000;";
    check("", casts, |i| {
        101 + i * 4 + 0x100 + 104 + i * 4 + 0x101 + i32::from(i == 2) * 10000 + i32::from(i < 5) * 20000
    });
    let shuffles =
        "uint8 mask = (uint8)(i, 15, 3, 20, 8, 0, 1, 2); int8 both = shuffle2(vload8(0, a), vload8(0, b), mask);
        result = both.s0 + both.s1 * 10 + both.s3 * 10000 + shuffle(both, (uint2)(i + 8, 0)).x * 100000;";
    check("", shuffles, |i| i + 1070 + 40000 + [0, 107, 3, 4, 100, 0, 1, 2][i as usize] * 100_000);
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn local_arrays_whose_lengths_clang_drops() {
    let scan = "local int first[8], second[8], after[8]; local int *from = first, *to = second;
        from[i] = after[i] = b[i];
        for (int step = 1; step < get_local_size(0); step *= 2) {
          barrier(CLK_LOCAL_MEM_FENCE);
          to[i] = from[i] + (i >= step ? from[i - step] : 0);
          local int *swap = from; from = to; to = swap;
        }
        result = from[i] - after[i];";
    check_source(scan, |i| (100..100 + i).sum());
    let copied = "local int copy[16], after[16]; after[i] = 1000;
        event_t done = async_work_group_copy(copy, b, 16, 0); wait_group_events(1, &done); result = copy[i * 2] + after[i];";
    check_source(copied, |i| 1100 + i * 2);
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn a_local_array_that_clang_gives_the_length_of_another() {
    let masked = "local int small[2], big[64], after[64]; small[i & 1] = 0; after[i] = 1000;
        local int *p = a[0] ? small : big; p[a[i * 8] & 63] = i; barrier(CLK_LOCAL_MEM_FENCE); result = p[56 - i * 8] + after[i];";
    check_source(masked, |i| 1007 - i);
    let scalars =
        "local int x, y; local int *p = a[0] ? &x : &y; if (i == 3) *p = 9; barrier(CLK_LOCAL_MEM_FENCE); result = *p;";
    check_source(scalars, |_| 9);
    let partly_read = "local int stage[64], after[64]; after[i] = 1000;
        for (int k = i; k < a[64]; k += 8) stage[k] = k;
        barrier(CLK_LOCAL_MEM_FENCE);
        event_t done = async_work_group_copy(b, stage, 16, 0); wait_group_events(1, &done); result = b[i * 2] + after[i];";
    check_source(partly_read, |i| 1000 + i * 2);
    let passed_through = "local int stage[16];
        event_t done = async_work_group_copy(stage, b, 16, 0); wait_group_events(1, &done);
        done = async_work_group_copy(a, stage, 16, done); wait_group_events(1, &done); result = a[i * 2];";
    check_source(passed_through, |i| 100 + i * 2);
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn overlapping_moves() {
    for (to, from, count) in [(1, 0, 7), (0, 1, 7), (3, 0, 200), (0, 3, 200)] {
        let source = format!(
            "kernel void k(global int *a, global int *b, int n) {{
              __builtin_memmove(a + {to}, a + {from}, {count} * 4);
              __builtin_memmove(b + n * {to}, b + n * {from}, n * {count} * 4);
            }}"
        );
        let (numbers, mut moved) = (Vec::from_iter(0..256), Vec::from_iter(0..256));
        moved.copy_within(from..from + count, to);
        at_every_level(&source, |program| {
            let results = program.run("k", &[buffer(&numbers), buffer(&numbers), value(1)], 1, 1);
            assert_eq!([results.read::<i32>(0), results.read(1)], [&moved[..]; 2]);
        });
    }
}
