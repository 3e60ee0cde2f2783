//! `bufferization.dealloc`: its syntax, its checks and what it does.

use spirula::eval::{Array, Flow, Step, Stop};
use spirula::text::{Parser, Printer};
use spirula::{NewOp, OpId, Result, Type, Value, View, ensure};

const GROUPS: [&str; 3] = ["memrefs", "conditions", "retained"];

/// The rest of `(%a, %b : types)`.
fn typed_list(p: &mut Parser<'_>) -> Result<Vec<Value>> {
    let values = p.typed_operands()?;
    p.expect(")").map(|()| values)
}

pub(crate) fn parse(p: &mut Parser<'_>, op: NewOp) -> Result<NewOp> {
    let (mut memrefs, mut conditions, mut retained) = (Vec::new(), Vec::new(), Vec::new());
    if p.eat("(") {
        memrefs = typed_list(p)?;
        p.expect("if")?;
        conditions = p.list("(", ")", |p| p.operand().and_then(|condition| p.resolve(condition, Type::I1)))?;
    }
    if p.eat("retain") {
        p.expect("(")?;
        retained = typed_list(p)?;
    }
    let op = op.attrs(p.attr_dict()?).results(&vec![Type::I1; retained.len()]);
    Ok(op.operand_group(&memrefs).operand_group(&conditions).operand_group(&retained))
}

pub(crate) fn print(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    let [memrefs, conditions, retained] = GROUPS.map(|group| view.operand_group(op, group));
    if !memrefs.is_empty() {
        p.text(" (").typed_values(&view, memrefs).text(") if (").values(conditions).text(")");
    }
    if !retained.is_empty() {
        p.text(" retain (").typed_values(&view, retained).text(")");
    }
    p.attr_dict(view.attrs(op), &["operandSegmentSizes"]);
    Some(())
}

pub(crate) fn verify(view: View, op: OpId) -> Result<()> {
    let [memrefs, conditions, retained] = GROUPS.map(|group| view.operand_group(op, group).len());
    ensure!(view, op, memrefs == conditions, "must have the same number of conditions as memrefs to deallocate");
    let results = view.results(op).len();
    ensure!(
        view,
        op,
        results == retained,
        "must have the same number of updated conditions (results) as retained operands"
    );
    Ok(())
}

pub(crate) fn execute(step: &mut Step) -> Result<Flow, Stop> {
    let (view, op) = step.op();
    let [memrefs, conditions, retained] = GROUPS.map(|group| view.operand_group(op, group));
    let mut doomed: Vec<Array> = Vec::new();
    for (&memref, &condition) in memrefs.iter().zip(conditions) {
        if step.value(condition).as_bool().ok_or(Stop::Undefined("a condition is poison"))? {
            doomed.push(step.array(memref)?);
        }
    }
    doomed.sort_by_key(Array::address);
    doomed.dedup_by_key(|buffer| buffer.address());
    let kept: Vec<_> = retained.iter().map(|&memref| Ok(step.array(memref)?.address())).collect::<Result<_, Stop>>()?;
    doomed.iter().filter(|buffer| !kept.contains(&buffer.address())).try_for_each(Array::free)?;
    let was_doomed = |address| doomed.iter().any(|buffer| buffer.address() == address).into();
    Ok(Flow::Done(kept.into_iter().map(was_doomed).collect()))
}
