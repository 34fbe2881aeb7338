//! The probes that say which lines ran. They call `Reach.java`.

use super::keepers::Keeper;
use crate::lang::jvm::{ClassFile, ClassPrint, MethodPrint, Op};
use crate::lang::rewriter::{Assembler, Probes, Rewritten, rewrite};

const REACH: &str = "jglean/Reach";

/// The lines get the numbers from `first` on, in the order of the print. A keeper goes by the number
/// of its first line.
pub fn instrument(
    (class, bytes): (&ClassFile, &[u8]),
    print: &ClassPrint,
    keepers: &[Option<Keeper>],
    first: usize,
) -> Option<Rewritten> {
    let mut next = first;
    rewrite(class, bytes, |index, method, code, _| {
        let MethodPrint { lines, .. } = print.methods.get(&index)?;
        let returns = code.ops().filter(|(_, op)| matches!(op, Op::Return(_)));
        let probes = LineProbes {
            first: next,
            starts: lines.keys().copied().collect(),
            returns: returns.map(|(index, _)| index).collect(),
            is_keeper: keepers[index].is_some(),
            is_constructor: method.is_constructor(),
        };
        next += lines.len();
        Some(Box::new(probes))
    })
}

struct LineProbes {
    first: usize,
    starts: Vec<usize>,
    returns: Vec<usize>,
    is_keeper: bool,
    is_constructor: bool,
}

impl LineProbes {
    fn tell(&self, out: &mut Assembler<'_>, what: &str) {
        if self.is_keeper {
            out.push(self.first);
            out.call(REACH, what, "(I)V");
        }
    }
}

impl Probes for LineProbes {
    fn on_entry(&mut self, out: &mut Assembler<'_>) -> Option<()> {
        self.tell(out, "enter");
        Some(())
    }

    fn before(&mut self, out: &mut Assembler<'_>, index: usize) -> Option<()> {
        if let Ok(line) = self.starts.binary_search(&index) {
            out.push(self.first + line);
            out.call(REACH, "hit", "(I)V");
        }
        if self.returns.contains(&index) {
            self.tell(out, "leave");
        }
        Some(())
    }

    fn after(&mut self, _: &mut Assembler<'_>, _: usize) {}

    fn on_unwind(&mut self, out: &mut Assembler<'_>) {
        self.tell(out, "leave");
    }

    /// A constructor that throws is never left. That can only make more tests run.
    fn watches_unwinding(&self) -> bool {
        self.is_keeper && !self.is_constructor
    }
}
