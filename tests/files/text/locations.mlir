// Every kind of location prints as MLIR prints it.
// RUN: spirula-opt %s --allow-unregistered-dialect --mlir-print-debuginfo | diff - %S/locations.out

#early = loc("a.c":1:2)
module {
  "t.file"() : () -> () loc(#early)
  "t.ranges"() : () -> () loc(fused["a.c":7, "a.c":1:2 to :9, "a.c":1:2 to 3:4, "a.c":5000000:2000])
  "t.unknown"() : () -> () loc(unknown)
  "t.named"() : () -> () loc("outer"("inner"))
  "t.callsite"() : () -> () loc(callsite("f" at callsite(#early at "main"("b.c":3:4))))
  "t.fused"() : () -> () loc(fused<"why">[unknown, "a", fused<"why">["a", "b"], fused["c"]])
  "t.later"() {at = loc("c.c":1:1)} : () -> () loc(#late)
  func.func @f(%a: i32 loc("arg"), %b: i32 {t.x} loc(#late)) {
    cf.br ^next(%a : i32) loc(#early)
  ^next(%c: i32 loc(callsite("p" at "q"))):
    return loc(unknown)
  } loc(#early)
} loc(unknown)
#late = loc("z.c":9:9)
