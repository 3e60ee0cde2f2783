//! `.npy` files, in the library and through `--input` and `--output`.

use spirula_opt::Tool;
use spirula_opt::npy::{Dtype, Npy};

/// A file of version 1, as NumPy's format describes it.
fn file(descr: &str, fortran_order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': {descr}, 'fortran_order': {fortran_order}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

fn read(file: &[u8], element: &str) -> Result<Npy, String> {
    Dtype::named(element).and_then(|dtype| Npy::read(file, dtype)).map_err(|error| error.to_string())
}

#[test]
fn any_order_of_bytes_and_dimensions_is_read() {
    let columns = file("'>u2'", "True", "(2, 3)", &[0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 1, 6]);
    let array = read(&columns, "i16").unwrap();
    assert_eq!((array.shape, array.bytes), (vec![2, 3], vec![1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 1]));
    assert_eq!(read(&file("'|b1'", "False", "(2,)", &[0, 2]), "i1").unwrap().bytes, [0, 1]);
    assert_eq!(read(&file("'<V2'", "False", "()", &[0x80, 0x3F]), "bf16").unwrap().bytes, [0x80, 0x3F]);
    assert_eq!(read(&file("'<f4'", "True", "(0, 3)", &[]), "f32").unwrap().shape, [0, 3]);
}

#[test]
fn bad_files_are_refused() {
    let good = file("'<f4'", "False", "(1,)", &[0; 4]);
    let cases = [
        (file("'<f8'", "False", "(1,)", &[0; 8]), "the elements are '<f8', not '<f4'"),
        (file("'<f4'", "False", "(2,)", &[0; 4]), "the shape needs 8 bytes of data, but the file has 4"),
        (file("'<f4'", "False", "(4294967296, 4294967296)", &[]), "no shape that fits in memory"),
        (file("'<f4'", "False", "(-1,)", &[]), "damaged"),
        (file("[('x', '<f4')]", "False", "(1,)", &[0; 4]), "no plain numbers"),
        (file("'|O'", "False", "(1,)", &[0; 4]), "the elements are '|O'"),
        (b"PK\x03\x04".to_vec(), "an archive such as .npz"),
    ];
    for (file, why) in cases {
        let error = read(&file, "f32").unwrap_err();
        assert!(error.contains(why), "{error}");
    }
    assert!((0..good.len()).all(|length| read(&good[..length], "f32").is_err()));
    assert!(read(&good, "i7").unwrap_err().contains("cannot hold elements of type 'i7'"));
}

#[test]
fn the_command_line_takes_and_gives_files() {
    let source = b"
        func.func @f(%t: tensor<?xi8>, %limit: i8) -> (tensor<?xi1>, i8, tensor<1xi8>) {
          %c0 = arith.constant 0 : index
          %size = tensor.dim %t, %c0 : tensor<?xi8>
          %limits = tensor.splat %limit[%size] : tensor<?xi8>
          %below = arith.cmpi slt, %t, %limits : tensor<?xi8>
          %unset = tensor.empty() : tensor<1xi8>
          return %below, %limit, %unset : tensor<?xi1>, i8, tensor<1xi8>
        }";
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let run = |input: &[u8], outputs: &[&str]| {
        std::fs::write(path("in"), input).unwrap();
        let files = [("input", &"in")].into_iter().chain(outputs.iter().map(|name| ("output", name)));
        let files = files.map(|(flag, name)| format!("--{flag}={}", path(name).display()));
        Tool::default().run(files.chain(["--run=f".into(), "--args=3".into()]), source)
    };
    let input = file("'|i1'", "False", "(3,)", &[1, 5, 0xFF]);

    let refused = run(&input, &["below", "limit", "unset"]);
    assert!(refused.stderr.contains("element 0 of the result is poison") && !path("below").exists(), "{refused:?}");
    let refused = run(&file("'|i1'", "False", "(1, 1)", &[1]), &[]);
    assert!(refused.stderr.contains("the shape [1, 1] does not fit the type 'tensor<?xi8>'"), "{refused:?}");

    assert_eq!(run(&input, &["below", "limit"]).stdout, b"poison : tensor<1xi8>\n");
    let [below, limit] =
        [("below", "i1"), ("limit", "i8")].map(|(name, ty)| read(&std::fs::read(path(name)).unwrap(), ty).unwrap());
    assert_eq!((below.shape, below.bytes, limit.shape, limit.bytes), (vec![3], vec![1, 0, 1], vec![], vec![3]));
}
