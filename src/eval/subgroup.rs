//! What an op computes from the operands of several invocations, so that rules about it can be sampled.

use super::{Datum, Inputs, Stop};
use crate::{Attr, Name, OpKind};

/// The interface of an op whose results depend on the other invocations of its subgroup, or on its place among them.
/// The rule checker runs a whole subgroup in step, with every invocation active, and asks this for the results of each.
#[derive(Clone, Copy, Debug)]
pub struct AcrossSubgroup(pub fn(&Subgroup<'_>) -> Result<Vec<Datum>, Stop>);

/// One op in every invocation of a subgroup, as one of them sees it.
#[derive(Clone, Copy)]
pub struct Subgroup<'a> {
    pub(crate) all: &'a [Inputs<'a>],
    pub(crate) own: usize,
    /// The name and the attributes of each symbol that stands beside the op.
    pub(crate) symbols: &'a [(Name, Attr)],
}

/// Where an invocation stands in its launch, along each of three axes. No two numbers are alike that a rule might confuse.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Place {
    /// Its index in its workgroup.
    pub local: [usize; 3],
    /// Its index in the whole grid.
    pub global: [usize; 3],
    /// The size of a workgroup.
    pub workgroup_size: [usize; 3],
    /// The index of its workgroup.
    pub workgroup: [usize; 3],
    /// The number of workgroups.
    pub workgroup_count: [usize; 3],
    /// The index of its subgroup in the workgroup.
    pub subgroup: usize,
    /// The number of subgroups in a workgroup.
    pub subgroup_count: usize,
}

impl<'a> Subgroup<'a> {
    /// The op and its operands in this invocation.
    pub fn inputs(&self) -> &'a Inputs<'a> {
        &self.all[self.own]
    }

    /// The index of this invocation.
    pub fn own(&self) -> usize {
        self.own
    }

    /// How many invocations there are, which is a power of two.
    pub fn size(&self) -> usize {
        self.all.len()
    }

    /// Where this invocation stands. A subgroup is half a row of its workgroup.
    pub fn place(&self) -> Place {
        let workgroup_size = [2 * self.size(), 11, 13];
        let local = [self.size() + self.own, 9, 10];
        let workgroup = [14, 15, 16];
        let [columns, rows, layers] = workgroup_size;
        Place {
            local,
            global: [0, 1, 2].map(|axis| workgroup[axis] * workgroup_size[axis] + local[axis]),
            workgroup_size,
            workgroup,
            workgroup_count: [17, 18, 19],
            subgroup: (local[0] + columns * (local[1] + rows * local[2])) / self.size(),
            subgroup_count: columns * rows * layers / self.size(),
        }
    }

    /// The attributes of a symbol that the rule has asked for.
    pub fn symbol(&self, name: Name) -> Option<Attr> {
        self.symbols.iter().find(|symbol| symbol.0 == name).map(|symbol| symbol.1)
    }

    /// An integer operand of this invocation, read as unsigned.
    pub fn number(&self, operand: usize) -> Result<usize, Stop> {
        let int = self.inputs().operands().get(operand).and_then(Datum::as_int);
        int.and_then(|int| int.to_u64()?.try_into().ok()).ok_or(Stop::Unknown)
    }

    /// Whether an operand is the same in every invocation.
    pub fn is_uniform(&self, operand: usize) -> bool {
        self.all.iter().all(|inputs| inputs.operands().get(operand) == self.inputs().operands().get(operand))
    }

    /// The first operand in another invocation, or poison if there is no such invocation.
    pub fn value_in(&self, invocation: Option<usize>) -> Datum {
        let inputs = invocation.and_then(|invocation| self.all.get(invocation));
        inputs.and_then(|inputs| inputs.operands().first()).cloned().unwrap_or(Datum::Poison)
    }

    /// The first operands of these invocations, combined in order by the binary op `kind`.
    pub fn reduce(&self, invocations: impl IntoIterator<Item = usize>, kind: OpKind) -> Result<Datum, Stop> {
        let inputs = self.inputs();
        let types = [inputs.result_type(0); 2];
        let mut values = invocations.into_iter().map(|invocation| self.value_in(Some(invocation)));
        let first = values.next().ok_or(Stop::Unknown)?;
        values.try_fold(first, |so_far, value| {
            let operands = [so_far, value];
            let results =
                Inputs::new(inputs.cx(), kind, Attr::EMPTY_DICT, &types, &types[..1], &operands).evaluate()?;
            results.into_iter().next().ok_or(Stop::Unknown)
        })
    }
}
