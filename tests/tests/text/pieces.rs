//! A large file is read in pieces. That must give what reading it in order gives, with every location and error.

use std::io::{self, Cursor, Read, Seek};

use spirula::text::{ParseOptions, PrintOptions, parse, parse_reader, print};

use super::context;

/// Counts the bytes that are read.
struct Counting<'a> {
    file: Cursor<&'a str>,
    bytes: usize,
}

impl Read for Counting<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.read(buffer).inspect(|count| self.bytes += count)
    }
}

impl Seek for Counting<'_> {
    fn seek(&mut self, position: io::SeekFrom) -> io::Result<u64> {
        self.file.seek(position)
    }
}

/// How a file was read from a stream.
#[derive(Debug, PartialEq)]
enum Route {
    InPieces,
    /// The pieces failed, and it was read again.
    Again,
}

/// Reads `source` in each way, and gives the one text or error that all of them lead to.
#[track_caller]
fn read_every_way(source: &str) -> (Route, Result<String, String>) {
    let options = ParseOptions::default().allow_unregistered(true);
    let shown = |module: spirula::Result<_>| match module {
        Ok(module) => Ok(print(&module, &PrintOptions::default().debug_info(true))),
        Err(error) => Err(error.to_string()),
    };
    let cx = context();
    cx.set_threads(3);
    let mut stream = Counting { file: Cursor::new(source), bytes: 0 };
    let streamed = shown(parse_reader(&cx, &mut stream, "in.mlir", &options));
    let in_memory = shown(parse(&cx, source, "in.mlir", &options));
    cx.set_shortcuts(false);
    let in_order = shown(parse(&cx, source, "in.mlir", &options));
    assert!(streamed == in_order && in_memory == in_order);
    assert!(stream.bytes > source.len(), "no piece was left in the file");
    (if stream.bytes < 2 * source.len() { Route::InPieces } else { Route::Again }, in_order)
}

/// About 200 kB.
fn functions(prefix: &str) -> String {
    let function = |n: usize| {
        format!(
            "  func.func @{prefix}{n}(%a: i32,\n      %b: i32) -> i32 {{\n    %c = arith.constant {} : i32\n    \
             %s = arith.addi %a, %c : i32 loc(#here)\n    \"t.x\"(%s) {{m = #map}} : (i32) -> ()\n    return %s : i32\n  }}\n  \
             func.func private @{prefix}_declared{n}(i32)\n",
            n % 9
        )
    };
    (0..900).map(function).collect()
}

fn file(ops: &str) -> String {
    format!("#map = affine_map<(i) -> (i + 1)>\n{ops}#here = loc(\"model.py\":3:4)\n")
}

#[test]
fn usual_layouts_are_read_in_pieces() {
    let weights = format!("  \"t.w\"() {{w = dense<\"0x{}\"> : tensor<4096xi8>}} : () -> ()\n", "1F2E".repeat(2048));
    let (f, g) = (functions("f"), functions("g"));
    let layouts = [
        file(&f),
        file(&format!("module {{\n{f}}}\n")),
        file(&format!("module @a {{\n{f}}}\nmodule @b {{\n{g}}}\n")),
        format!("\u{feff}{}", file(&format!("{weights}{f}{weights}{g}")).replace('\n', "\r\n")),
    ];
    for source in layouts {
        let (route, text) = read_every_way(&source);
        assert_eq!(route, Route::InPieces);
        assert!(text.unwrap().contains("@f899("));
    }
}

#[test]
fn a_piece_that_cannot_stand_alone_is_read_in_order() {
    let (f, g) = (functions("f"), functions("g"));
    let layouts = [
        format!("{f}%v = \"t.v\"() : () -> i32\n{g}\"t.use\"(%v) : (i32) -> ()\n"),
        format!("{f}\"t.region\"() ({{}}) : () -> ()\n{g}"),
        format!("{f}#late = 1\n{g}"),
    ];
    for ops in layouts {
        let (route, text) = read_every_way(&file(&ops));
        assert_eq!(route, Route::Again);
        assert!(text.unwrap().contains("@g899("));
    }
}

#[test]
fn errors_are_those_of_reading_in_order() {
    let twice = format!("{0}%v = \"t.v\"() : () -> i32\n{0}%v = \"t.v\"() : () -> i32\n{0}", functions("f"));
    let cases = [
        (file(&twice), "redefinition of SSA value '%v'"),
        (format!("{}#map = 1\n#here = loc(unknown)\n", functions("f")), "undefined symbol alias id 'map'"),
        (file(&functions("f").replace("@f500(%a: i32", "@f500(%a: i8")), "expects different type"),
    ];
    for (source, message) in cases {
        let error = read_every_way(&source).1.unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}
