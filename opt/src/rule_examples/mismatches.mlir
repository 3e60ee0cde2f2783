// Functions on which the rules of layout and of `--spirv-legalize-types` are sampled. Their types disagree on purpose:
// `!plain` and `!laid` hold the same values, and a rule must keep those.

!plain = !spirv.struct<(i32, i32)>
!laid = !spirv.struct<(i32 [0], i32 [4])>
!to_plain = !spirv.ptr<!plain, Function>
!to_laid = !spirv.ptr<!laid, Function>
!outer = !spirv.struct<(!laid, i32)>

spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader], []> {
  spirv.func @through_memory(%x: i32, %y: i32) -> !laid "None" {
    %value = spirv.CompositeConstruct %x, %y : (i32, i32) -> !laid
    %first = "spirv.Variable"(%value) {storage_class = #spirv.storage_class<Function>} : (!laid) -> !to_plain
    %second = spirv.Variable : !to_laid
    %third = spirv.Variable : !to_plain
    "spirv.CopyMemory"(%second, %first) : (!to_laid, !to_plain) -> ()
    %copied = "spirv.Load"(%second) : (!to_laid) -> !laid
    "spirv.Store"(%third, %copied) : (!to_plain, !laid) -> ()
    %loaded = "spirv.Load"(%third) : (!to_plain) -> !laid
    spirv.ReturnValue %loaded : !laid
  }

  spirv.func @through_composites(%c: i1, %x: i32, %y: i32) -> !plain "None" {
    %one = spirv.CompositeConstruct %x, %y : (i32, i32) -> !plain
    %other = spirv.CompositeConstruct %y, %x : (i32, i32) -> !plain
    %outer = "spirv.CompositeConstruct"(%one, %x) : (!plain, i32) -> !outer
    %changed = "spirv.CompositeInsert"(%other, %outer) {indices = [0 : i32]} : (!plain, !outer) -> !outer
    %before = "spirv.CompositeExtract"(%outer) {indices = [0 : i32]} : (!outer) -> !plain
    %after = "spirv.CompositeExtract"(%changed) {indices = [0 : i32]} : (!outer) -> !laid
    %chosen = "spirv.Select"(%c, %after, %before) : (i1, !laid, !plain) -> !plain
    %copy = "spirv.CopyObject"(%chosen) : (!plain) -> !laid
    %marked = "spirv.mlir.decorate"(%copy) {non_uniform} : (!laid) -> !plain
    %half = "spirv.CompositeInsert"(%x, %marked) {indices = [1 : i32]} : (i32, !plain) -> !laid
    spirv.ReturnValue %half : !laid
  }

  spirv.func @identity(%value: !laid) -> !laid "None" {
    spirv.ReturnValue %value : !laid
  }

  spirv.func @through_a_call(%x: i32, %y: i32) -> !plain "None" {
    %value = spirv.CompositeConstruct %x, %y : (i32, i32) -> !plain
    %same = spirv.FunctionCall @identity(%value) : (!plain) -> !plain
    spirv.ReturnValue %same : !plain
  }

  spirv.func @through_edges(%c: i1, %x: i32, %y: i32) -> !laid "None" {
    %one = spirv.CompositeConstruct %x, %y : (i32, i32) -> !plain
    %other = spirv.CompositeConstruct %y, %x : (i32, i32) -> !plain
    spirv.BranchConditional %c, ^end(%one : !plain), ^switch
  ^switch:
    spirv.Switch %x : i32, [default: ^end(%other : !plain), 1: ^last]
  ^last:
    spirv.Branch ^end(%one : !plain)
  ^end(%chosen: !laid):
    spirv.ReturnValue %chosen : !laid
  }

  spirv.func @through_chains(%x: i32, %y: i32) -> !outer "None" {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %value = spirv.CompositeConstruct %x, %y : (i32, i32) -> !laid
    %start = spirv.CompositeConstruct %value, %y : (!laid, i32) -> !outer
    %outer = spirv.Variable : !spirv.ptr<!outer, Function>
    spirv.Store "Function" %outer, %start : !outer
    %first = "spirv.AccessChain"(%outer, %zero) : (!spirv.ptr<!outer, Function>, i32) -> !to_plain
    %again = "spirv.InBoundsAccessChain"(%outer, %zero) : (!spirv.ptr<!outer, Function>, i32) -> !to_plain
    %same = "spirv.PtrAccessChain"(%first, %zero) : (!to_plain, i32) -> !to_laid
    %also = "spirv.InBoundsPtrAccessChain"(%again, %zero) : (!to_plain, i32) -> !to_laid
    %left = "spirv.AccessChain"(%same, %zero) : (!to_laid, i32) -> !spirv.ptr<i32, Function>
    %right = "spirv.AccessChain"(%also, %one) : (!to_laid, i32) -> !spirv.ptr<i32, Function>
    spirv.Store "Function" %left, %y : i32
    spirv.Store "Function" %right, %x : i32
    %after = spirv.Load "Function" %outer : !outer
    spirv.ReturnValue %after : !outer
  }

  spirv.func @through_merges(%x: i32, %y: i32) -> !spirv.struct<(!laid, !laid)> "None" {
    %one = spirv.CompositeConstruct %x, %y : (i32, i32) -> !plain
    %other = spirv.CompositeConstruct %y, %x : (i32, i32) -> !plain
    %chosen = spirv.mlir.selection -> !laid {
      spirv.Branch ^end
    ^end:
      spirv.mlir.merge %one : !plain
    }
    %looped = spirv.mlir.loop -> !laid {
      spirv.Branch ^head
    ^head:
      spirv.Branch ^end
    ^again:
      spirv.Branch ^head
    ^end:
      spirv.mlir.merge %other : !plain
    }
    %both = spirv.CompositeConstruct %chosen, %looped : (!laid, !laid) -> !spirv.struct<(!laid, !laid)>
    spirv.ReturnValue %both : !spirv.struct<(!laid, !laid)>
  }

  spirv.func @copy_of_a_pointer(%x: i32, %y: i32) -> !plain "None" {
    %value = spirv.CompositeConstruct %x, %y : (i32, i32) -> !plain
    %pointer = spirv.Variable init(%value) : !to_plain
    %copy = "spirv.CopyLogical"(%pointer) : (!to_plain) -> !to_plain
    %loaded = spirv.Load "Function" %copy : !plain
    spirv.ReturnValue %loaded : !plain
  }

  spirv.func @at_the_start(%x: i32, %y: i32) -> i32 "None" {
    %value = spirv.CompositeConstruct %x, %y : (i32, i32) -> !laid
    %start = spirv.CompositeConstruct %value, %y : (!laid, i32) -> !outer
    %outer = spirv.Variable init(%start) : !spirv.ptr<!outer, Function>
    "spirv.Store"(%outer, %y) : (!spirv.ptr<!outer, Function>, i32) -> ()
    %first = "spirv.Load"(%outer) : (!spirv.ptr<!outer, Function>) -> i32
    spirv.ReturnValue %first : i32
  }

  spirv.func @copy_of_undefined(%x: i32) -> !laid "None" {
    %undefined = spirv.Undef : !plain
    %copy = "spirv.CopyLogical"(%undefined) : (!plain) -> !laid
    %half = spirv.CompositeInsert %x, %copy[0 : i32] : i32 into !laid
    spirv.ReturnValue %half : !laid
  }
}
