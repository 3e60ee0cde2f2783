//! Sub-group and work-group functions.

use super::host::{Program, buffer, from_source, random};

/// Runs `body` on one work-group. Work-item `i` has the number `x` and writes `count` results to `o`.
fn results(body: &str, count: usize, size: [u32; 3], check: impl Fn(&[i32], &[&[i32]])) {
    let source = format!(
        "kernel void k(global int *all, global const int *in) {{
          int i = get_local_linear_id(), x = in[i];
          global int *o = all + i * {count};
          {body}
        }}"
    );
    let numbers = random(3, size.iter().product::<u32>() as usize, |rng| rng.i32(-99..99));
    from_source(&source, |program| {
        let arguments = [buffer(&vec![0; numbers.len() * count]), buffer(&numbers)];
        let all = program.run_3d("k", &arguments, [1; 3], size).read::<i32>(0);
        check(&numbers, &Vec::from_iter(all.chunks(count)));
    });
}

/// What both sorts of function give the `own`th member of a group that holds `numbers`.
const COMMON: &str = "
    *o++ = G(reduce_add)(x); *o++ = G(reduce_min)(x); *o++ = G(reduce_max)((uint)x);
    *o++ = G(scan_inclusive_add)((float)x); *o++ = G(scan_exclusive_add)((long)x); *o++ = G(scan_exclusive_max)(x);
    *o++ = G(scan_exclusive_min)((uint)x); *o++ = fmin(G(scan_exclusive_min)((float)x), 999); *o++ = G(scan_inclusive_max)((float)x);
    *o++ = !!G(all)(x > -99); *o++ = !!G(all)(x > 0); *o++ = !!G(any)(x > 90);";

fn common(numbers: &[i32], own: usize) -> [i32; 12] {
    let (before, so_far) = (numbers[..own].iter().copied(), numbers[..=own].iter().copied());
    let all = numbers.iter().copied();
    [
        all.clone().sum(),
        all.clone().min().unwrap(),
        all.clone().max_by_key(|&x| x as u32).unwrap(),
        so_far.clone().sum(),
        before.clone().sum(),
        before.clone().max().unwrap_or(i32::MIN),
        before.clone().min_by_key(|&x| x as u32).unwrap_or(-1),
        before.min().unwrap_or(999),
        so_far.max().unwrap(),
        all.clone().all(|x| x > -99).into(),
        all.clone().all(|x| x > 0).into(),
        all.clone().any(|x| x > 90).into(),
    ]
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn work_group_functions() {
    let body = format!(
        "\n#define G(name) work_group_##name\n{COMMON}
        *o++ = work_group_broadcast(x, 3, 2); *o++ = work_group_broadcast((double)x, 4, 0, 1);"
    );
    results(&body, 14, [5, 3, 2], |numbers, all| {
        for (own, results) in all.iter().enumerate() {
            assert_eq!(**results, [&common(numbers, own)[..], &[numbers[13], numbers[19]]].concat(), "at {own}");
        }
    });
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn sub_group_functions() {
    let body = format!(
        "\n#define G(name) sub_group_##name\n
        uint own = get_sub_group_local_id(), size = get_sub_group_size();
        *o++ = get_sub_group_id(); *o++ = own; {COMMON}
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        *o++ = size; *o++ = sub_group_broadcast(x, 0); *o++ = sub_group_broadcast((int8)x + 1, size - 1).s6;
        *o++ = sub_group_shuffle(x, size - 1 - own); *o++ = sub_group_ballot_bit_count(sub_group_ballot(x > 0));
        *o++ = sub_group_non_uniform_broadcast(x, size / 2); *o++ = sub_group_ballot_bit_count(get_sub_group_lt_mask());"
    );
    // The last sub-group is not full.
    results(&body, 21, [67, 1, 1], |numbers, all| {
        for results in all {
            let mut members = Vec::from_iter((0..all.len()).filter(|&other| all[other][0] == results[0]));
            members.sort_by_key(|&member| all[member][1]);
            let group = Vec::from_iter(members.iter().map(|&member| numbers[member]));
            let (own, size) = (results[1] as usize, group.len());
            let positive = group.iter().filter(|&&x| x > 0).count() as i32;
            let more = [
                size as i32,
                group[0],
                group[size - 1] + 1,
                group[size - 1 - own],
                positive,
                group[size / 2],
                own as i32,
            ];
            assert_eq!(results[2..], [&common(&group, own)[..], &more].concat());
        }
    });
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn any_constant_but_zero_is_a_true_predicate() {
    let body = "*o++ = !!work_group_all(2); *o++ = !!work_group_any(-4); *o++ = !!sub_group_all(256);
        *o++ = !!sub_group_any(2); *o++ = !!sub_group_non_uniform_all(6); *o++ = sub_group_ballot(2).x & 1;
        *o++ = !!sub_group_non_uniform_scan_inclusive_logical_and(2); *o++ = !!sub_group_clustered_reduce_logical_or(2, 1);
        *o++ = !work_group_any(0);";
    results(body, 9, [2, 1, 1], |_, all| assert_eq!(all, [[1; 9]; 2]));
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn each_work_item_gets_its_sub_groups_sum() {
    from_source(include_str!("source/sub_group.cl"), |program| {
        let size = program.run("size", &[buffer(&[0])], 1, 128).read::<u32>(0)[0];
        assert_eq!(program.run("k", &[buffer(&[2_f32; 128])], 1, 128).read::<f32>(0), [2.0 * size as f32; 128]);
    });
}

#[test]
#[ignore = "needs clang and spirv-val"]
fn the_host_is_told_of_a_required_sub_group_size() {
    let source =
        "__attribute__((intel_reqd_sub_group_size(16))) kernel void k(global int *o) { *o = get_sub_group_id(); }";
    assert_eq!(Program::of_source(source, &["-cl-std=CL3.0"], "").kernel("k")["required_subgroup_size"], 16);
}
