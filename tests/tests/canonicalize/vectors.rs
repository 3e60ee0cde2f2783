//! Random programs of `vector` ops leave the same numbers in their buffers before and after `--canonicalize`.

use spirula_tests::interpreted::{compile, compiler, parse};
use spirula_tests::vector_programs::{Tensors, body, function, interpret, work};

#[test]
fn random_programs_compute_the_same() {
    let canonicalizer = compiler(&["--canonicalize", "--cse", "--canonicalize"]);
    for seed in 0..200 {
        let source = function(&body(seed, Tensors::Allowed));
        let (before, after) = (parse(&source), compile(&canonicalizer, &source));
        let work = work(seed);
        assert!(interpret(&before, &work) == interpret(&after, &work), "seed {seed}:\n{before}\nbecame\n{after}");
    }
}
