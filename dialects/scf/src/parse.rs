//! Reads the custom syntax of each op.

use spirula::shape::Index;
use spirula::text::{Argument, Operand, Parser};
use spirula::{Attr, DYNAMIC, NewOp, Result, Type, Value};

use crate::Forall;

/// `(%name = %value, ...)`, as the names and the values.
fn assignments<'a>(p: &mut Parser<'a>) -> Result<(Vec<Operand<'a>>, Vec<Operand<'a>>)> {
    let pairs = p.list("(", ")", |p| {
        let name = p.operand()?;
        p.expect("=")?;
        Ok((name, p.operand()?))
    });
    Ok(pairs?.into_iter().unzip())
}

fn arguments<'a>(names: &[Operand<'a>], types: &[Type]) -> Vec<Argument<'a>> {
    names.iter().zip(types).map(|(&name, &ty)| Argument::new(name, ty)).collect()
}

fn flag(p: &mut Parser, keyword: &str) -> Option<Attr> {
    p.eat(keyword).then_some(Attr::UNIT)
}

fn operand_of_type(p: &mut Parser, ty: Type) -> Result<Value> {
    let operand = p.operand()?;
    p.resolve(operand, ty)
}

pub(crate) fn for_loop(p: &mut Parser, op: NewOp) -> Result<NewOp> {
    let unsigned = flag(p, "unsigned");
    let index = p.operand()?;
    let mut bounds = [index; 3];
    for (bound, token) in bounds.iter_mut().zip(["=", "to", "step"]) {
        p.expect(token)?;
        *bound = p.operand()?;
    }
    let ((names, inits), types) =
        if p.eat("iter_args") { (assignments(p)?, p.arrow_types()?) } else { Default::default() };
    if names.len() != types.len() {
        return Err(p.error("mismatch in number of loop-carried values and defined values"));
    }
    let ty = if p.eat(":") { p.ty()? } else { Type::INDEX };
    let op = op.operands(&p.resolve_all(&bounds, &[ty; 3])?).operands(&p.resolve_all(&inits, &types)?);
    let mut args = arguments(&names, &types);
    args.insert(0, Argument::new(index, ty));
    Ok(op.results(&types).region(p.region(&args)?).attrs(p.attr_dict()?).attr("unsignedCmp", unsigned))
}

pub(crate) fn branch(p: &mut Parser, op: NewOp) -> Result<NewOp> {
    let op = op.operands(&[operand_of_type(p, Type::I1)?]).results(&p.arrow_types()?).region(p.region(&[])?);
    let otherwise = if p.eat("else") { p.region(&[])? } else { p.empty_region() };
    Ok(op.region(otherwise).attrs(p.attr_dict()?))
}

pub(crate) fn while_loop(p: &mut Parser, op: NewOp) -> Result<NewOp> {
    let (names, inits) = if p.at("(") { assignments(p)? } else { Default::default() };
    p.expect(":")?;
    let (inputs, results) = p.function_type()?;
    let op =
        op.operands(&p.resolve_all(&inits, &inputs)?).results(&results).region(p.region(&arguments(&names, &inputs))?);
    p.expect("do")?;
    Ok(op.region(p.region(&[])?).attrs(p.attr_dict_with_keyword()?))
}

pub(crate) fn switch(p: &mut Parser, op: NewOp) -> Result<NewOp> {
    let op = op.operands(&[operand_of_type(p, Type::INDEX)?]).attrs(p.attr_dict()?);
    let op = op.results(&if p.eat("->") { p.types()? } else { Vec::new() });
    let (mut cases, mut regions) = (Vec::new(), Vec::new());
    while p.eat("case") {
        cases.push(p.integer::<i64>()?);
        regions.push(p.region(&[])?);
    }
    p.expect("default")?;
    let op = op.attr("cases", p.cx().int_array_attr(Type::I64, cases)).region(p.region(&[])?);
    Ok(regions.into_iter().fold(op, NewOp::region))
}

pub(crate) fn execute_region(p: &mut Parser, op: NewOp) -> Result<NewOp> {
    let op = op.results(&p.arrow_types()?).attr("no_inline", flag(p, "no_inline"));
    Ok(op.region(p.region(&[])?).attrs(p.attr_dict()?))
}

pub(crate) fn parallel(p: &mut Parser, mut op: NewOp) -> Result<NewOp> {
    let names = p.list("(", ")", Parser::operand)?;
    let indices = vec![Type::INDEX; names.len()];
    for token in ["=", "to", "step"] {
        p.expect(token)?;
        let group = p.list("(", ")", Parser::operand)?;
        op = op.operand_group(&p.resolve_all(&group, &indices)?);
    }
    let inits = if p.eat("init") { p.list("(", ")", Parser::operand)? } else { Vec::new() };
    let types = p.arrow_types()?;
    let op = op.operand_group(&p.resolve_all(&inits, &types)?).results(&types);
    Ok(op.region(p.region(&arguments(&names, &indices))?).attrs(p.attr_dict()?))
}

pub(crate) fn reduce(p: &mut Parser, mut op: NewOp) -> Result<NewOp> {
    if p.eat("(") {
        op = op.operands(&p.typed_operands()?);
        p.expect(")")?;
        op = op.region(p.region(&[])?);
        while p.eat(",") {
            op = op.region(p.region(&[])?);
        }
    }
    Ok(op.attrs(p.attr_dict()?))
}

/// `(%i, 4)`, with `count` indices.
fn index_list(p: &mut Parser, count: usize) -> Result<Vec<Index>> {
    let start = p.pos();
    let list = p.list("(", ")", |p| {
        if p.at("%") { operand_of_type(p, Type::INDEX).map(Index::Dynamic) } else { p.integer().map(Index::Static) }
    })?;
    if list.len() != count || list.contains(&Index::Static(DYNAMIC)) {
        return Err(p.error_at(start, "expected one bound or step for each induction variable"));
    }
    Ok(list)
}

pub(crate) fn forall(p: &mut Parser, _: NewOp) -> Result<NewOp> {
    let indices = p.list("(", ")", |p| p.argument_of_type(Type::INDEX))?;
    let mut forall = if p.eat("in") {
        Forall::normalized(index_list(p, indices.len())?)
    } else {
        let mut list = |token| p.expect(token).and_then(|()| index_list(p, indices.len()));
        Forall { lower: list("=")?, upper: list("to")?, step: list("step")?, outputs: Vec::new() }
    };
    let ((names, outputs), types) =
        if p.eat("shared_outs") { (assignments(p)?, p.arrow_types()?) } else { Default::default() };
    forall.outputs = p.resolve_all(&outputs, &types)?;
    let args = [indices, arguments(&names, &types)].concat();
    Ok(forall.new_op(p.cx()).results(&types).region(p.region(&args)?).attrs(p.attr_dict()?))
}
