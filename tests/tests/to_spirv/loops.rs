//! Affine ops, `scf.forall`, `memref.view`, strided metadata and generic atomics in kernels.

use spirula_tests::{opt_error, opt_text};
use spirula_vulkan::Dispatch;

use crate::{compile_and_validate, module_for};

/// A module whose kernel has workgroups of 4 x 2 invocations. `%own` is the number of the invocation in its workgroup.
fn kernel(capabilities: &[&str], arguments: &str, body: &str, others: &str) -> String {
    let kernel = format!(
        "gpu.func @main({arguments}) kernel attributes {{known_block_size = array<i32: 4, 2, 1>}} {{
           %x = gpu.thread_id x
           %y = gpu.thread_id y
           %own = affine.linearize_index disjoint [%y, %x] by (2, 4) : index
           %c0 = arith.constant 0 : index
           %one = arith.constant 1 : i32
           {body}
           gpu.return
         }}
         {others}"
    );
    module_for(capabilities, &kernel)
}

/// Runs so many workgroups of a kernel on one buffer of words.
fn run(source: &str, workgroups: u32, words: &[i32]) -> Vec<i32> {
    let shader = compile_and_validate(source);
    Dispatch::new(&shader).storage(0, words).groups([workgroups, 1, 1]).run().unwrap().read(0)
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn affine_arithmetic_rounds_down() {
    let body = "
        %word = affine.load %m[%own, 0] : memref<8x8xi32>
        %n = arith.index_cast %word : i32 to index
        %a = affine.apply affine_map<(d) -> (d floordiv 4 + (d mod 4) * 100)>(%n)
        %b = affine.apply affine_map<(d)[s] -> (d floordiv 3 + (d mod (s + 1)) * 100)>(%n)[%own]
        %c = affine.min affine_map<(d) -> (d ceildiv 4, 2)>(%n)
        %d = affine.max affine_map<(d) -> (d, -d)>(%n)
        %e:3 = affine.delinearize_index %n into (3, 2) : index, index, index
        %all = vector.from_elements %n, %a, %b, %c, %d, %e#0, %e#1, %e#2 : vector<8xindex>
        %words = arith.index_cast %all : vector<8xindex> to vector<8xi32>
        affine.vector_store %words, %m[%own, 0] : memref<8x8xi32>, vector<8xi32>";
    let numbers = [-17, -12, -1, 0, 1, 5, 12, 23_i32];
    let row = |(n, own): (i32, i32)| {
        let [a, b] =
            [(4, 4), (3, own + 1)].map(|(divisor, modulus)| n.div_euclid(divisor) + n.rem_euclid(modulus) * 100);
        [n, a, b, (n + 3).div_euclid(4).min(2), n.abs(), n.div_euclid(6), n.rem_euclid(6) / 2, n.rem_euclid(2)]
    };
    let found = run(&kernel(&[], "%m: memref<8x8xi32>", body, ""), 1, &numbers.map(|n| [n; 8]).concat());
    assert_eq!(found, Vec::from_iter(numbers.into_iter().zip(0..).flat_map(row)));
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn affine_loops_run_in_a_function_that_is_inlined_into_a_loop() {
    let callee = "
        func.func @sum_below(%end: index) -> i32 {
          %zero = arith.constant 0 : i32
          %total = affine.for %i = 0 to %end iter_args(%sum = %zero) -> i32 {
            %next = affine.if affine_set<(i) : (i mod 2 == 0)>(%i) -> i32 {
              %inner = affine.parallel (%j) = (0) to (%i + 1) reduce (\"addi\") -> i32 {
                %term = arith.index_cast %j : index to i32
                affine.yield %term : i32
              }
              %more = arith.addi %sum, %inner : i32
              affine.yield %more : i32
            } else {
              affine.yield %sum : i32
            }
            affine.yield %next : i32
          }
          return %total : i32
        }";
    let body = "
        scf.forall (%end) = (%own) to (16) step (8) {
          %sum = func.call @sum_below(%end) : (index) -> i32
          memref.store %sum, %m[%end] : memref<16xi32>
        }";
    let expected = (0..16).map(|end| (0..end).step_by(2).map(|i| i * (i + 1) / 2).sum::<i32>());
    assert_eq!(run(&kernel(&[], "%m: memref<16xi32>", body, callee), 1, &[-1; 16]), Vec::from_iter(expected));
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn a_mapped_forall_runs_each_point_once() {
    for threads in [
        "#gpu.thread<y>, #gpu.thread<x>",
        "#gpu.thread<x>, #gpu.thread<z>",
        "#gpu.thread<linear_dim_1>, #gpu.thread<linear_dim_0>",
    ] {
        let body = format!(
            "scf.forall (%b) in (5) {{
               scf.forall (%i, %j) = (0, 1) to (3, 11) step (1, 2) {{
                 %old = memref.atomic_rmw addi %one, %m[%b, %i, %j] : (i32, memref<5x3x11xi32>) -> i32
               }} {{mapping = [{threads}]}}
             }} {{mapping = [#gpu.block<x>]}}"
        );
        let found = run(&kernel(&[], "%m: memref<5x3x11xi32>", &body, ""), 2, &[0; 165]);
        assert_eq!(found, Vec::from_iter((0..165).map(|place| place % 11 % 2)), "{threads}");
    }
}

#[test]
fn a_forall_that_cannot_be_shared_out_is_refused() {
    let refusal = |body| opt_error(&["--gpu-to-vulkan"], kernel(&[], "", body, ""));
    assert!(
        refusal("scf.forall (%i) in (4) {} {mapping = [#gpu.warpgroup<x>]}").contains("the mapping #gpu.warpgroup<x>")
    );
    let nested = "scf.forall (%i) in (4) { scf.forall (%j) in (2) {} {mapping = [#gpu.thread<y>]} } {mapping = [#gpu.thread<x>]}";
    assert!(refusal(nested).contains("already mapped"));
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn views_of_an_argument_read_and_write_its_bytes() {
    // The first word says where the last view starts, so that is not known to be aligned.
    let body = "
        %c4 = arith.constant 4 : index
        %c40 = arith.constant 40 : index
        %head = memref.view %m[%c0][] : memref<160xi8> to memref<i32>
        %halves = memref.view %m[%c4][] : memref<160xi8> to memref<8xi16>
        %longs = memref.view %m[%c40][] : memref<160xi8> to memref<8xi64>
        %word = memref.load %head[] : memref<i32>
        %shift = arith.index_cast %word : i32 to index
        %words = memref.view %m[%shift][%own] : memref<160xi8> to memref<?xi32>
        %half = memref.load %halves[%own] : memref<8xi16>
        %twice = arith.addi %half, %half : i16
        memref.store %twice, %halves[%own] : memref<8xi16>
        %long = memref.load %longs[%own] : memref<8xi64>
        %square = arith.muli %long, %long : i64
        memref.store %square, %longs[%own] : memref<8xi64>
        %all = memref.reinterpret_cast %words to offset: [0], sizes: [8], strides: [1] : memref<?xi32> to memref<8xi32>
        %old = memref.load %all[%own] : memref<8xi32>
        %new = arith.muli %old, %old : i32
        memref.store %new, %all[%own] : memref<8xi32>";
    let mut bytes = Vec::from_iter((0..160_u32).map(|place| (place * 37 + 11) as u8));
    bytes[..4].copy_from_slice(&113_u32.to_le_bytes());
    let words = |bytes: &[u8]| Vec::from_iter(bytes.as_chunks().0.iter().map(|&word| i32::from_le_bytes(word)));
    let input = words(&bytes);
    for half in bytes[4..20].as_chunks_mut().0 {
        *half = u16::from_le_bytes(*half).wrapping_mul(2).to_le_bytes();
    }
    for long in bytes[40..104].as_chunks_mut().0 {
        *long = u64::from_le_bytes(*long).wrapping_pow(2).to_le_bytes();
    }
    for word in bytes[113..145].as_chunks_mut().0 {
        *word = u32::from_le_bytes(*word).wrapping_pow(2).to_le_bytes();
    }
    for capabilities in [&[][..], &["Int64", "Int16", "Int8", "StorageBuffer8BitAccess"]] {
        assert_eq!(
            run(&kernel(capabilities, "%m: memref<160xi8>", body, ""), 1, &input),
            words(&bytes),
            "{capabilities:?}"
        );
    }
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn views_share_local_memory_and_may_be_chosen_by_a_loop() {
    for (space, barrier, other) in [(", 3", "gpu.barrier", "(d + 1) mod 8"), (", 5", "", "d")] {
        let body = format!(
            "%c1 = arith.constant 1 : index
             %c3 = arith.constant 3 : index
             %c32 = arith.constant 32 : index
             %other = affine.apply affine_map<(d) -> ({other})>(%own)
             %bytes = memref.alloc() : memref<64xi8{space}>
             %a = memref.view %bytes[%c0][] : memref<64xi8{space}> to memref<8xf32{space}>
             %b = memref.view %bytes[%c32][] : memref<64xi8{space}> to memref<8xf32{space}>
             %pairs = memref.view %bytes[%c32][] : memref<64xi8{space}> to memref<8xvector<2xi16>{space}>
             %first = memref.load %m[%own] : memref<8xf32>
             memref.store %first, %a[%own] : memref<8xf32{space}>
             %last:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%from = %a, %to = %b) -> (memref<8xf32{space}>, memref<8xf32{space}>) {{
               {barrier}
               %old = memref.load %from[%other] : memref<8xf32{space}>
               %new = arith.addf %old, %old : f32
               memref.store %new, %to[%own] : memref<8xf32{space}>
               scf.yield %to, %from : memref<8xf32{space}>, memref<8xf32{space}>
             }}
             %pair = memref.load %pairs[%own] : memref<8xvector<2xi16>{space}>
             %bits = vector.bitcast %pair : vector<2xi16> to vector<1xf32>
             %result = vector.extract %bits[0] : f32 from vector<1xf32>
             memref.store %result, %m[%own] : memref<8xf32>"
        );
        let bits = |number: i32| (number as f32).to_bits() as i32;
        let source = |own: i32| if barrier.is_empty() { own } else { (own + 3) % 8 };
        let found = run(&kernel(&[], "%m: memref<8xf32>", &body, ""), 1, &Vec::from_iter((0..8).map(bits)));
        assert_eq!(found, Vec::from_iter((0..8).map(|own| bits(source(own) * 8))), "{space}");
    }
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn strided_metadata_describes_a_view() {
    let body = "
        %row = memref.subview %m[%own, 1] [1, 2] [1, 2] : memref<8x4xi32> to memref<1x2xi32, strided<[4, 2], offset: ?>>
        %column = memref.transpose %row (i, j) -> (j, i)
          : memref<1x2xi32, strided<[4, 2], offset: ?>> to memref<2x1xi32, strided<[2, 4], offset: ?>>
        %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %column
          : memref<2x1xi32, strided<[2, 4], offset: ?>> -> memref<i32>, index, index, index, index, index
        %flat = memref.reinterpret_cast %base to offset: [0], sizes: [32], strides: [1] : memref<i32> to memref<32xi32>
        %second = arith.addi %offset, %strides#0 : index
        %number = affine.apply affine_map<()[a, b, c] -> (a * 100 + b * 10 + c)>()[%offset, %sizes#0, %strides#1]
        %word = arith.index_cast %number : index to i32
        memref.store %word, %flat[%second] : memref<32xi32>";
    let expected = (0..8).flat_map(|own| [0, 0, 0, (own * 4 + 1) * 100 + 24]);
    assert_eq!(run(&kernel(&[], "%m: memref<8x4xi32>", body, ""), 1, &[0; 32]), Vec::from_iter(expected));
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn a_generic_atomic_applies_its_region_once_for_each_invocation() {
    let body = |ty: &str| {
        format!(
            "%three = arith.constant 3 : {ty}
             %old = memref.generic_atomic_rmw %m[%y] : memref<4x{ty}> {{
             ^bb0(%value: {ty}):
               %product = arith.muli %value, %three : {ty}
               %next = arith.addi %product, %three : {ty}
               memref.atomic_yield %next : {ty}
             }}"
        )
    };
    let after = |start: i32| (0..4 * 5).fold(start, |value, _| value.wrapping_mul(3).wrapping_add(3));
    let words = kernel(&[], "%m: memref<4xi32>", &body("i32"), "");
    assert_eq!(run(&words, 5, &[1, 2, 3, 4]), [after(1), after(2), 3, 4]);
    let bytes = kernel(&[], "%m: memref<4xi8>", &body("i8"), "");
    assert_eq!(run(&bytes, 5, &[0x0403_0201]), [i32::from_le_bytes([after(1) as u8, after(2) as u8, 3, 4])]);
    assert!(opt_text(&["--gpu-to-vulkan"], words).contains("spirv.AtomicCompareExchange"));
}
