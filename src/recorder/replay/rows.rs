//! The arguments of a parameterised test. The framework carries them from a provider method to the
//! test unseen, so they are matched by value.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::Machine;
use super::journal::Source;
use super::plan::Plan;
use super::value::{ObjectId, Slot, Val};
use crate::trace::Role;

/// Frameworks take rows in order, so a match is near the front or nowhere.
const MAX_SEARCHED: usize = 64;

#[derive(Default)]
pub struct Rows {
    unused: VecDeque<Slot>,
    /// The row that JUnit 4 puts into the fields of each instance of the test class.
    injected: FxHashMap<ObjectId, Vec<Slot>>,
    invocations: u16,
}

impl<'p> Machine<'p> {
    /// Takes the rows out of what a method returned to the framework.
    pub(super) fn collect_rows(&mut self, plan: &Plan<'p>, result: Slot) {
        if plan.method.descriptor.ends_with("/Arguments;") {
            self.rows.unused.push_back(result);
        } else if !plan.method.name.starts_with("lambda$") {
            self.rows.unused.extend(self.world.members(result).items);
        }
    }

    /// Gives sources to the arguments that the framework passed to a method.
    pub(super) fn supply(&mut self, plan: &Plan<'p>, built: Option<Slot>, arguments: &mut [Slot]) {
        let is_test = plan.method.name == self.test.method;
        let has_this = !plan.method.is_static && built.is_none() && !arguments.is_empty();
        let arguments = &mut arguments[usize::from(has_this)..];
        if arguments.is_empty() {
            self.inject(plan, built);
        } else if let Some(row) = self.take_row(arguments) {
            arguments.iter_mut().zip(row).for_each(|(argument, cell)| argument.node = cell.node);
        } else if is_test {
            let invocation = self.rows.invocations;
            let labels = plan.parameters.iter().skip(usize::from(has_this));
            for (parameter, (argument, (_, label))) in
                (0..=u8::MAX).zip(arguments.iter_mut().zip(labels))
            {
                let value = label.typed(self.world.heap.value(argument.val));
                let role = Role::Supplied { parameter, invocation };
                argument.node = self.world.journal.node(role, value, []);
            }
        }
        self.rows.invocations = self.rows.invocations.saturating_add(is_test.into());
    }

    /// Where a field that no traced code wrote came from, if from a row.
    pub(super) fn injected(&self, owner: ObjectId, val: Val) -> Source {
        let row = self.rows.injected.get(&owner)?;
        row.iter().find(|cell| self.world.heap.key(cell.val) == self.world.heap.key(val))?.node
    }

    fn inject(&mut self, plan: &Plan<'p>, built: Option<Slot>) {
        let has_fields =
            || plan.class.pool.texts().any(|it| it.ends_with("/Parameterized$Parameter;"));
        if let Some(instance) = built.and_then(Slot::object).filter(|_| has_fields())
            && let Some(row) = self.rows.unused.pop_front()
        {
            let cells = self.world.members(row).items;
            self.rows.injected.insert(instance, if cells.is_empty() { vec![row] } else { cells });
        }
    }

    fn take_row(&mut self, arguments: &[Slot]) -> Option<Vec<Slot>> {
        for index in 0..self.rows.unused.len().min(MAX_SEARCHED) {
            let row = self.rows.unused[index];
            let readings = [self.world.members(row).items, vec![row]];
            let key = |slot: &Slot| self.world.heap.key(slot.val);
            // The framework may convert some cells, or add arguments of its own.
            let fits =
                |cells: &Vec<Slot>| cells.iter().zip(arguments).any(|(a, b)| key(a) == key(b));
            if let Some(cells) = readings.into_iter().find(fits) {
                self.rows.unused.remove(index);
                return Some(cells);
            }
        }
        None
    }
}
