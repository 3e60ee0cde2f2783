//! Input at a limit works on a small stack, and input past one is refused by name.

use spirula::text::PrintOptions;

use crate::{context, error, read};

fn on_small_stack(test: fn()) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(test).unwrap().join().unwrap();
}

fn nest(before: &str, [open, close]: [&str; 2], inner: &str, depth: usize, after: &str) -> String {
    [before, &open.repeat(depth), inner, &close.repeat(depth), after].concat()
}

/// Each kind of nest, with how deep it may go.
fn nests(excess: usize) -> [(String, &'static str); 8] {
    let attr = |brackets, inner, depth: usize| nest("\"t.x\"() {a = ", brackets, inner, depth + excess, "} : () -> ()");
    [
        (nest("", ["\"t.x\"() ({", "}) : () -> ()"], "", 999 + excess, ""), "limit of 1000 levels"),
        (nest("%c = arith.constant true\n", ["scf.if %c {", "}"], "", 999 + excess, ""), "limit of 1000 levels"),
        (nest("", ["module {", "}"], "", 64 + excess, ""), "limit of 64 levels"),
        (attr(["[", "]"], "", 255), "limit of 256 levels"),
        (attr(["{a = ", "}"], "1", 255), "limit of 256 levels"),
        (attr(["tuple<", ">"], "", 254), "limit of 256 levels"),
        (attr(["!spirv.array<1 x ", ">"], "f32", 254), "limit of 256 levels"),
        (nest("\"t.x\"() : () -> () loc(", ["\"n\"(", ")"], "unknown", 255 + excess, ")"), "limit of 256 levels"),
    ]
}

#[test]
fn nests_at_the_limits_are_read_verified_and_printed() {
    on_small_stack(|| {
        let cx = context();
        for (source, _) in nests(0) {
            let module = read(&cx, &source).unwrap();
            module.verify().unwrap();
            let text = module.to_string();
            let generic = spirula::text::print(&module, &PrintOptions::default().generic(true).debug_info(true));
            assert!(read(&cx, &generic).unwrap().to_string() == text);
        }
    });
}

#[test]
fn nests_past_the_limits_are_refused() {
    on_small_stack(|| {
        let cx = context();
        for (source, limit) in nests(2).into_iter().chain(nests(100_000)) {
            assert!(error(&cx, &source).ends_with(limit));
        }
    });
}

#[test]
fn aliases_cannot_hide_depth_or_size() {
    let chain = |link: &str, count| {
        let links = (1..count).map(|n| format!("#a{n} = {}\n", link.replace('#', &format!("#a{}", n - 1))));
        format!("#a0 = [1]\n{}", links.collect::<String>())
    };
    let cx = context();
    assert!(error(&cx, &chain("[#]", 1000)).ends_with("limit of 256 levels"));
    assert!(error(&cx, &chain("[#, #]", 100)).contains("expand past the limit"));
    let uses = chain("[#, #]", 21) + &"\"t.x\"() {a = #a20} : () -> ()\n".repeat(1000);
    assert!(error(&cx, &uses).contains("expand past the limit"));
}

#[test]
fn what_opaque_attributes_share_stays_shared() {
    let links: String = (1..100).map(|n| format!("#a{n} = #t.node<#a{0}, #a{0}>\n", n - 1)).collect();
    let (cx, source) = (context(), format!("#a0 = #t.leaf\n{links}\"t.x\"() <{{a = #a99}}> : () -> ()"));
    let text = read(&cx, &source).unwrap().to_string();
    assert!(text.len() < 2 * source.len());
    assert_eq!(read(&cx, &text).unwrap().to_string(), text);
}
